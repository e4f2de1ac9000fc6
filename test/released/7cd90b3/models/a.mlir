"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>) -> tensor<4xf32>, sym_name = "main"}> ({
  ^bb0(%arg: tensor<4xf32>):
    %0 = "demo.kind0"(%arg, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %1 = "demo.kind1"(%0, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %2 = "demo.kind2"(%1, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %3 = "bug.a"(%2, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %4 = "demo.kind4"(%3, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %5 = "demo.kind5"(%4, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %6 = "demo.kind6"(%5, %arg) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %7 = "demo.kind7"(%6, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %8 = "demo.kind8"(%7, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %9 = "demo.kind9"(%8, %2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %10 = "demo.kind10"(%9, %3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %11 = "demo.kind11"(%10, %4) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %12 = "demo.kind12"(%11, %5) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %13 = "bug.b"(%12, %6) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %14 = "demo.kind14"(%13, %7) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %15 = "demo.kind15"(%14, %8) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %16 = "demo.kind16"(%15, %9) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %17 = "demo.kind17"(%16, %10) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %18 = "demo.kind18"(%17, %11) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %19 = "demo.kind19"(%18, %12) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %20 = "bug.c"(%19, %13) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %21 = "demo.kind21"(%20, %14) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %22 = "demo.kind22"(%21, %15) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %23 = "demo.kind23"(%22, %16) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %24 = "demo.kind24"(%23, %17) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %25 = "demo.kind25"(%24, %18) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %26 = "demo.kind26"(%25, %19) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %27 = "demo.kind27"(%26, %20) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %28 = "demo.kind28"(%27, %21) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %29 = "demo.kind29"(%28, %22) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%29) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
