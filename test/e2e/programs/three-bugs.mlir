// IREE 3.14.0 fails on the logarithm for llvm-cpu, the conversion for vmvx and the sort for vulkan-spirv.
func.func @main(%x: tensor<6xf32>, %rows: tensor<64x500xf32>) -> (tensor<6xf32>, tensor<6xi8>, tensor<64x500xi32>) {
  %square = stablehlo.multiply %x, %x : tensor<6xf32>
  %log = math.log10 %square : tensor<6xf32>
  %sum = stablehlo.add %log, %x : tensor<6xf32>
  %size = stablehlo.abs %x : tensor<6xf32>
  %bytes = arith.fptoui %size : tensor<6xf32> to tensor<6xi8>
  %negated = stablehlo.negate %rows : tensor<64x500xf32>
  %places = stablehlo.iota dim = 1 : tensor<64x500xi32>
  %sorted:2 = "stablehlo.sort"(%negated, %places) <{dimension = 1 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<64x500xf32>, tensor<64x500xi32>) -> (tensor<64x500xf32>, tensor<64x500xi32>)
  return %sum, %bytes, %sorted#1 : tensor<6xf32>, tensor<6xi8>, tensor<64x500xi32>
}
