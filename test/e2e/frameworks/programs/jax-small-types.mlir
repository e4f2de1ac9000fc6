// GIVES: 1.5 6; 1 2; -8 7 -1; 15 0 9; 0.5 -6
util.global private @signed = dense<[-8, 7, -1]> : tensor<3xi4>
util.global private @tiny = dense<[0.5, -6.0]> : tensor<2xf4E2M1FN>
func.func @main(%x: tensor<2xf8E4M3FN>, %y: tensor<2xf8E5M2FNUZ>) -> (tensor<2xf8E4M3FN>, tensor<2xf8E5M2>, tensor<3xi32>, tensor<3xi32>, tensor<2xf32>) {
  %factor = stablehlo.constant dense_resource<factor> : tensor<2xf8E4M3FN>
  %product = stablehlo.multiply %x, %factor : tensor<2xf8E4M3FN>
  %other = stablehlo.convert %y : (tensor<2xf8E5M2FNUZ>) -> tensor<2xf8E5M2>
  %signed = util.global.load @signed : tensor<3xi4>
  %a = stablehlo.convert %signed : (tensor<3xi4>) -> tensor<3xi32>
  %unsigned = stablehlo.constant dense<[15, 0, 9]> : tensor<3xui4>
  %b = stablehlo.convert %unsigned : (tensor<3xui4>) -> tensor<3xi32>
  %tiny = util.global.load @tiny : tensor<2xf4E2M1FN>
  %c = stablehlo.convert %tiny : (tensor<2xf4E2M1FN>) -> tensor<2xf32>
  return %product, %other, %a, %b, %c : tensor<2xf8E4M3FN>, tensor<2xf8E5M2>, tensor<3xi32>, tensor<3xi32>, tensor<2xf32>
}
{-# dialect_resources: { builtin: { factor: "0x010000003C44" } } #-}
