// SAYS: math.tanh
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = math.tanh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
