// SAYS: stablehlo.rng_bit_generator gives random values
func.func @main(%state: tensor<2xui64>) -> tensor<2xui32> {
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  return %bits : tensor<2xui32>
}
