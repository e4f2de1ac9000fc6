// GIVES: 8 16; -1 -2
!t = !torch.vtensor<[2],f32>
!b = !torch.vtensor<[],i1>
!n = !torch.vtensor<[],si64>
func.func @main(%x: !t) -> (!t, !t) attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %none = torch.constant.none
  %n = torch.operator "onnx.Constant"() {torch.onnx.value = dense<3> : tensor<si64>} : () -> !n
  %yes = torch.operator "onnx.Constant"() {torch.onnx.value = dense<true> : tensor<i1>} : () -> !b
  %doubled = torch.operator "onnx.Loop"(%n, %none, %x) : (!n, !torch.none, !t) -> !t {
  ^bb0(%i: !n, %go: !b, %v: !t):
    %sum = torch.operator "onnx.Add"(%v, %v) : (!t, !t) -> !t
    torch.operator_terminator %go, %sum : !b, !t
  }
  // The first region is the else branch.
  %chosen = torch.operator "onnx.If"(%yes) : (!b) -> !t {
    torch.operator_terminator %x : !t
  }, {
    %negated = torch.operator "onnx.Neg"(%x) : (!t) -> !t
    torch.operator_terminator %negated : !t
  }
  return %doubled, %chosen : !t, !t
}
