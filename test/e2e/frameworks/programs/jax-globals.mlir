// GIVES: 10 10; 12 14; 100 100
util.global private mutable @total = dense<10.0> : tensor<2xf32>
util.global private @square : tensor<2xf32>
util.initializer {
  %total = util.global.load @total : tensor<2xf32>
  %square = stablehlo.multiply %total, %total : tensor<2xf32>
  util.global.store %square, @square : tensor<2xf32>
  util.return
}
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %before = util.global.load @total : tensor<2xf32>
  call @add(%x) : (tensor<2xf32>) -> ()
  call @add(%x) : (tensor<2xf32>) -> ()
  %after = util.global.load @total : tensor<2xf32>
  %square = util.global.load @square : tensor<2xf32>
  return %before, %after, %square : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
func.func private @add(%x: tensor<2xf32>) {
  %old = util.global.load @total : tensor<2xf32>
  %new = stablehlo.add %old, %x : tensor<2xf32>
  util.global.store %new, @total : tensor<2xf32>
  return
}
