// RUN: env STRICT=1 iree-compile %s --iree-hal-target-backends=vmvx --spare -o /dev/null
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>) -> tensor<4xf32>, sym_name = "main"}> ({
  ^bb0(%0: tensor<4xf32>):
    %1 = "demo.kind0"(%0, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %2 = "demo.kind1"(%1, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %3 = "demo.kind2"(%2, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %4 = "bug.a"(%3, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %5 = "demo.kind4"(%4, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %6 = "demo.kind5"(%5, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %7 = "demo.kind6"(%6, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %8 = "demo.kind7"(%7, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %9 = "demo.kind8"(%8, %2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %10 = "demo.kind9"(%9, %3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %11 = "demo.kind10"(%10, %4) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %12 = "demo.kind11"(%11, %5) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %13 = "demo.kind12"(%12, %6) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %14 = "bug.b"(%13, %7) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %15 = "demo.kind14"(%14, %8) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%15) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
