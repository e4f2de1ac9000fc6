// GIVES: 11 22
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2xf32>
func.func @forward(%x: tensor<2xf32>) -> tensor<2xf32> {
  %w = util.global.load @w : tensor<2xf32>
  %y = stablehlo.add %x, %w : tensor<2xf32>
  return %y : tensor<2xf32>
}
