// RUN: env STRICT=1 iree-compile %s --iree-hal-target-backends=vmvx --spare -o /dev/null
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>, sym_name = "main"}> ({
  ^bb0(%0: tensor<4xf32>, %1: tensor<4xf32>, %2: tensor<4xf32>, %3: tensor<4xf32>, %4: tensor<4xf32>, %5: tensor<4xf32>, %6: tensor<4xf32>):
    %7 = "demo.kind15"(%6, %0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %8 = "demo.kind16"(%7, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %9 = "demo.kind17"(%8, %2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %10 = "demo.kind18"(%9, %3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %11 = "demo.kind19"(%10, %4) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %12 = "bug.c"(%11, %5) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %13 = "demo.kind21"(%12, %6) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %14 = "demo.kind22"(%13, %7) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %15 = "demo.kind23"(%14, %8) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %16 = "demo.kind24"(%15, %9) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %17 = "demo.kind25"(%16, %10) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %18 = "demo.kind26"(%17, %11) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %19 = "demo.kind27"(%18, %12) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %20 = "demo.kind28"(%19, %13) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %21 = "demo.kind29"(%20, %14) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%21) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
