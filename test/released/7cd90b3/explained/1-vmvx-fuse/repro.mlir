// RUN: iree-compile %s --iree-hal-target-backends=vmvx -o /dev/null
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>, sym_name = "main"}> ({
  ^bb0(%0: tensor<4xf32>, %1: tensor<4xf32>, %2: tensor<4xf32>, %3: tensor<4xf32>):
    %4 = "bug.a"(%2, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %5 = "bug.b"(%3, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%5) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
