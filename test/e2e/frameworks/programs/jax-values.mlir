// GIVES: -1 -2 -3; 9007199254740993; 1.5 3; 0 1
func.func @main(%x: tensor<?xf64>, %n: tensor<i64>, %y: tensor<2xbf16>) -> (tensor<?xf64>, tensor<i64>, tensor<2xbf16>, tensor<2xi1>) {
  %negated = call @negate(%x) : (tensor<?xf64>) -> tensor<?xf64>
  %large = stablehlo.constant dense<9007199254740992> : tensor<i64>
  %odd = stablehlo.add %n, %large : tensor<i64>
  %factor = stablehlo.constant dense_resource<factor> : tensor<2xbf16>
  %scaled = stablehlo.multiply %y, %factor : tensor<2xbf16>
  %greater = stablehlo.compare GT, %y, %factor : (tensor<2xbf16>, tensor<2xbf16>) -> tensor<2xi1>
  return %negated, %odd, %scaled, %greater : tensor<?xf64>, tensor<i64>, tensor<2xbf16>, tensor<2xi1>
}
func.func private @negate(%x: tensor<?xf64>) -> tensor<?xf64> {
  %negated = stablehlo.negate %x : tensor<?xf64>
  return %negated : tensor<?xf64>
}
{-# dialect_resources: { builtin: { factor: "0x02000000C03FC03F" } } #-}
