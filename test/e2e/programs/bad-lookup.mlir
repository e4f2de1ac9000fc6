// The index is out of range, which vmvx notices and llvm-cpu does not.
func.func @main(%table: tensor<4xf32>, %other: tensor<2xbf16>) -> (tensor<1x1xf32>, tensor<2xbf16>) {
  %thirty = stablehlo.constant dense<30> : tensor<1x1xi32>
  %hidden = util.optimization_barrier %thirty : tensor<1x1xi32>
  %where = stablehlo.multiply %hidden, %hidden : tensor<1x1xi32>
  %empty = tensor.empty() : tensor<1x1xf32>
  %found = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%where : tensor<1x1xi32>) outs(%empty : tensor<1x1xf32>) {
  ^bb0(%position: i32, %unused: f32):
    %index = arith.index_cast %position : i32 to index
    %value = tensor.extract %table[%index] : tensor<4xf32>
    linalg.yield %value : f32
  } -> tensor<1x1xf32>
  %result = stablehlo.negate %found : tensor<1x1xf32>
  return %result, %other : tensor<1x1xf32>, tensor<2xbf16>
}
