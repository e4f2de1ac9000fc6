// Bufferizing fails on the unknown op.
func.func @sum(%buffer: memref<64xf32>, %scale: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to 64 iter_args(%partial = %zero) -> f32 {
    %value = affine.load %buffer[%i] : memref<64xf32>
    %scaled = arith.mulf %value, %scale : f32
    %next = arith.addf %partial, %scaled : f32
    affine.yield %next : f32
  }
  return %total : f32
}
func.func @opaque(%x: tensor<8xf32>, %i: index) -> f32 {
  %result = "demo.mystery"(%x) : (tensor<8xf32>) -> tensor<8xf32>
  %element = tensor.extract %result[%i] : tensor<8xf32>
  return %element : f32
}
