// SAYS: onnx.RandomUniformLike gives random values
!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> !t attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %y = torch.operator "onnx.RandomUniformLike"(%x) : (!t) -> !t
  return %y : !t
}
