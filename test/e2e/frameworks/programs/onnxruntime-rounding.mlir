// GIVES: 256 258; 2048 2050; 0 2; 0 2; 256 256
// From 256 on bf16 has only even numbers, and from 2048 on so has f16. A tie is rounded to a multiple of 4.
!f = !torch.vtensor<[2],f32>
!b = !torch.vtensor<[2],bf16>
!h = !torch.vtensor<[2],f16>
func.func @main(%x: !f, %b: !b, %h: !h) -> (!f, !f, !b, !h, !f) attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %f256 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<256.0> : tensor<2xf32>} : () -> !f
  %f2048 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<2048.0> : tensor<2xf32>} : () -> !f
  %b256 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<256.0> : tensor<2xbf16>} : () -> !b
  %h2048 = torch.operator "onnx.Constant"() {torch.onnx.value = dense<2048.0> : tensor<2xf16>} : () -> !h
  %0 = torch.operator "onnx.Add"(%x, %f256) : (!f, !f) -> !f
  %1 = torch.operator "onnx.Cast"(%0) {torch.onnx.to = 16 : si64} : (!f) -> !b
  %through_b = torch.operator "onnx.Cast"(%1) {torch.onnx.to = 1 : si64} : (!b) -> !f
  %2 = torch.operator "onnx.Add"(%x, %f2048) : (!f, !f) -> !f
  %3 = torch.operator "onnx.Cast"(%2) {torch.onnx.to = 10 : si64} : (!f) -> !h
  %through_h = torch.operator "onnx.Cast"(%3) {torch.onnx.to = 1 : si64} : (!h) -> !f
  %4 = torch.operator "onnx.Add"(%b, %b256) : (!b, !b) -> !b
  %in_b = torch.operator "onnx.Sub"(%4, %b256) : (!b, !b) -> !b
  %5 = torch.operator "onnx.Add"(%h, %h2048) : (!h, !h) -> !h
  %in_h = torch.operator "onnx.Sub"(%5, %h2048) : (!h, !h) -> !h
  %one = torch.operator "onnx.Constant"() {torch.onnx.value = dense<1.0> : tensor<2xbf16>} : () -> !b
  %twice = torch.operator "onnx.Constant"() {torch.onnx.value = dense<2> : tensor<si64>} : () -> !torch.vtensor<[],si64>
  %none = torch.constant.none
  %6 = torch.operator "onnx.Loop"(%twice, %none, %b256) : (!torch.vtensor<[],si64>, !torch.none, !b) -> !b {
  ^bb0(%i: !torch.vtensor<[],si64>, %go: !torch.vtensor<[],i1>, %sum: !b):
    %next = torch.operator "onnx.Add"(%sum, %one) : (!b, !b) -> !b
    torch.operator_terminator %go, %next : !torch.vtensor<[],i1>, !b
  }
  %in_loop = torch.operator "onnx.Cast"(%6) {torch.onnx.to = 1 : si64} : (!b) -> !f
  return %through_b, %through_h, %in_b, %in_h, %in_loop : !f, !f, !b, !h, !f
}
