module @module {
  func.func @main(%arg0: !torch.vtensor<[4,12000],f32>, %arg1: !torch.vtensor<[12000],f32>, %arg2: !torch.vtensor<[6001,40],f32>) -> !torch.vtensor<[4,40],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int-1 = torch.constant.int -1
    %0 = torch.prim.ListConstruct %int-1 : (!torch.int) -> !torch.list<int>
    %true = torch.constant.bool true
    %none = torch.constant.none
    %1 = torch.aten.mean.dim %arg0, %0, %true, %none : !torch.vtensor<[4,12000],f32>, !torch.list<int>, !torch.bool, !torch.none -> !torch.vtensor<[4,1],f32>
    %int1 = torch.constant.int 1
    %2 = torch.aten.sub.Tensor %arg0, %1, %int1 : !torch.vtensor<[4,12000],f32>, !torch.vtensor<[4,1],f32>, !torch.int -> !torch.vtensor<[4,12000],f32>
    %3 = torch.aten.mul.Tensor %2, %arg1 : !torch.vtensor<[4,12000],f32>, !torch.vtensor<[12000],f32> -> !torch.vtensor<[4,12000],f32>
    %none_0 = torch.constant.none
    %int-1_1 = torch.constant.int -1
    %none_2 = torch.constant.none
    %4 = torch.aten.fft_rfft %3, %none_0, %int-1_1, %none_2 : !torch.vtensor<[4,12000],f32>, !torch.none, !torch.int, !torch.none -> !torch.vtensor<[4,6001],complex<f32>>
    %5 = torch.aten.view_as_real %4 : !torch.vtensor<[4,6001],complex<f32>> -> !torch.vtensor<[4,6001,2],f32>
    %6 = torch.aten.square %5 : !torch.vtensor<[4,6001,2],f32> -> !torch.vtensor<[4,6001,2],f32>
    %int-1_3 = torch.constant.int -1
    %7 = torch.prim.ListConstruct %int-1_3 : (!torch.int) -> !torch.list<int>
    %false = torch.constant.bool false
    %none_4 = torch.constant.none
    %8 = torch.aten.sum.dim_IntList %6, %7, %false, %none_4 : !torch.vtensor<[4,6001,2],f32>, !torch.list<int>, !torch.bool, !torch.none -> !torch.vtensor<[4,6001],f32>
    %9 = torch.aten.matmul %8, %arg2 : !torch.vtensor<[4,6001],f32>, !torch.vtensor<[6001,40],f32> -> !torch.vtensor<[4,40],f32>
    %float9.999990e-07 = torch.constant.float 9.9999999999999995E-7
    %none_5 = torch.constant.none
    %10 = torch.aten.clamp %9, %float9.999990e-07, %none_5 : !torch.vtensor<[4,40],f32>, !torch.float, !torch.none -> !torch.vtensor<[4,40],f32>
    %11 = torch.aten.log %10 : !torch.vtensor<[4,40],f32> -> !torch.vtensor<[4,40],f32>
    return %11 : !torch.vtensor<[4,40],f32>
  }
}
