// IREE 20241104.1068 adds the bias of a grouped convolution wrongly.
func.func @main(%image: !torch.vtensor<[1,2,3,3],f32>, %taps: !torch.vtensor<[2,1,3,3],f32>, %bias: !torch.vtensor<[2],f32>) -> !torch.vtensor<[1,2,3,3],f32> attributes {torch.onnx_meta.opset_version = 21 : si64} {
  %0 = torch.operator "onnx.Conv"(%image, %taps, %bias) {torch.onnx.group = 2 : si64, torch.onnx.pads = [1 : si64, 1 : si64, 1 : si64, 1 : si64]} : (!torch.vtensor<[1,2,3,3],f32>, !torch.vtensor<[2,1,3,3],f32>, !torch.vtensor<[2],f32>) -> !torch.vtensor<[1,2,3,3],f32>
  %1 = torch.operator "onnx.Neg"(%0) : (!torch.vtensor<[1,2,3,3],f32>) -> !torch.vtensor<[1,2,3,3],f32>
  return %1 : !torch.vtensor<[1,2,3,3],f32>
}
