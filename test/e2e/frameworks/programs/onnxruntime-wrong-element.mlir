// SAYS: onnx.Neg: result 0 has the element type f32, and the program says bf16
func.func @main(%x: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2],bf16> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %y = torch.operator "onnx.Neg"(%x) : (!torch.vtensor<[2],f32>) -> !torch.vtensor<[2],bf16>
  return %y : !torch.vtensor<[2],bf16>
}
