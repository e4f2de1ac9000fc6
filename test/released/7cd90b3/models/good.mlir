"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>) -> tensor<4xf32>, sym_name = "main"}> ({
  ^bb0(%arg: tensor<4xf32>):
    %0 = "demo.op0"(%arg, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %1 = "demo.op1"(%0, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%1) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
