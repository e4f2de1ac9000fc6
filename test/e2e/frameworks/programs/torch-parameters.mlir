// GIVES: 21 42
!t = !torch.vtensor<[2],f32>
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %stored = util.global.load @w : tensor<2xf32>
  %w = torch_c.from_builtin_tensor %stored : tensor<2xf32> -> !t
  %two = torch.constant.int 2
  %y = torch.aten.add.Tensor %x, %w, %two : !t, !t, !torch.int -> !t
  return %y : !t
}
