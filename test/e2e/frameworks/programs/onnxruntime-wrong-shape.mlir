// SAYS: onnx.Neg gives the shape [2]
!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> !torch.vtensor<[5],f32> attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %y = torch.operator "onnx.Neg"(%x) : (!t) -> !torch.vtensor<[5],f32>
  return %y : !torch.vtensor<[5],f32>
}
