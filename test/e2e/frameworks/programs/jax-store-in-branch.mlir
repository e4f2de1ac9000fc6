// SAYS: util.global.store inside stablehlo.if
util.global private mutable @last = dense<0.0> : tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %stores: tensor<i1>) -> tensor<2xf32> {
  "stablehlo.if"(%stores) ({
    util.global.store %x, @last : tensor<2xf32>
    stablehlo.return
  }, {
    stablehlo.return
  }) : (tensor<i1>) -> ()
  %last = util.global.load @last : tensor<2xf32>
  return %last : tensor<2xf32>
}
