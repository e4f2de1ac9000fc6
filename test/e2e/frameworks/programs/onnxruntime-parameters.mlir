// GIVES: 11 22
!t = !torch.vtensor<[2],f32>
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2xf32>
func.func @main(%x: !t) -> !t attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %stored = util.global.load @w : tensor<2xf32>
  %w = torch_c.from_builtin_tensor %stored : tensor<2xf32> -> !t
  %y = torch.operator "onnx.Add"(%x, %w) : (!t, !t) -> !t
  return %y : !t
}
