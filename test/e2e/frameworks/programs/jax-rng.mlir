// SAYS: stablehlo.rng gives random values
func.func @main(%low: tensor<f32>) -> tensor<2xf32> {
  %high = stablehlo.constant dense<2.0> : tensor<f32>
  %shape = stablehlo.constant dense<2> : tensor<1xi64>
  %y = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
