// GIVES: 13 26
ml_program.global private mutable @total(dense<[10.0, 20.0]> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private @factor(dense<3.0> : tensor<2xf32>) : tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %factor = ml_program.global_load_const @factor : tensor<2xf32>
  %old = ml_program.global_load @total : tensor<2xf32>
  %step = stablehlo.multiply %x, %factor : tensor<2xf32>
  %new = stablehlo.add %old, %step : tensor<2xf32>
  ml_program.global_store @total = %new : tensor<2xf32>
  %after = ml_program.global_load @total : tensor<2xf32>
  return %after : tensor<2xf32>
}
