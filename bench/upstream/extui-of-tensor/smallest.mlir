func.func @f(%t: tensor<4xi16>) {
  %0 = arith.extui %t : tensor<4xi16> to tensor<4xi32>
  return
}
