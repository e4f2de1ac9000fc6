// GIVES: 2; 1; 9007199254740993; 1.5 2; 1 0; 1 2 3
!t = !torch.vtensor<[2],f32>
!one = !torch.vtensor<[1],f32>
!long = !torch.vtensor<[1],si64>
!brain = !torch.vtensor<[2],bf16>
!open = !torch.vtensor<[?],f64>
func.func @main(%x: !t, %y: !brain, %z: !open) -> (!one, !long, !long, !brain, !torch.vtensor<[2],i1>, !open) attributes {torch.onnx_meta.opset_version = 17 : si64} {
  %none = torch.constant.none
  %k = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<k> : tensor<1xsi64>} : () -> !long
  %top:2 = torch.operator "onnx.TopK"(%x, %k) {torch.onnx.axis = -1 : si64} : (!t, !long) -> (!one, !long)
  %large = torch.operator "onnx.Constant"() {torch.onnx.value = dense<9007199254740992> : tensor<1xsi64>} : () -> !long
  %odd = torch.operator "onnx.Add"(%large, %k) : (!long, !long) -> !long
  %least = torch.operator "onnx.Constant"() {torch.onnx.value = dense<1.5> : tensor<bf16>} : () -> !torch.vtensor<[],bf16>
  %clipped = torch.operator "onnx.Clip"(%y, %least, %none) : (!brain, !torch.vtensor<[],bf16>, !torch.none) -> !brain
  %limits = torch.operator "onnx.Constant"() {torch.onnx.value = dense<[0x7F800000, 0.0]> : tensor<2xf32>} : () -> !t
  %less = call @less(%x, %limits) : (!t, !t) -> !torch.vtensor<[2],i1>
  return %top#0, %top#1, %odd, %clipped, %less, %z : !one, !long, !long, !brain, !torch.vtensor<[2],i1>, !open
}
func.func private @less(%a: !t, %b: !t) -> !torch.vtensor<[2],i1> {
  %less = torch.operator "onnx.Less"(%a, %b) : (!t, !t) -> !torch.vtensor<[2],i1>
  return %less : !torch.vtensor<[2],i1>
}
{-# dialect_resources: { builtin: { k: "0x080000000100000000000000" } } #-}
