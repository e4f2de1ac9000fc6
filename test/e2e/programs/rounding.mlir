// llvm-cpu and vmvx approximate these functions differently, and add up in different orders.
func.func @main(%x: tensor<16x256xf32>, %w: tensor<256x16xf32>) -> tensor<16x16xf32> {
  %0 = stablehlo.tanh %x : tensor<16x256xf32>
  %1 = stablehlo.exponential %w : tensor<256x16xf32>
  %2 = stablehlo.dot %0, %1 : (tensor<16x256xf32>, tensor<256x16xf32>) -> tensor<16x16xf32>
  return %2 : tensor<16x16xf32>
}
