module @module {
  func.func @main(%arg0: !torch.vtensor<[1,64],f32>, %arg1: !torch.vtensor<[8192,64],f32>) -> !torch.vtensor<[1,8192],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %none = torch.constant.none
    %0 = torch.aten.linear %arg0, %arg1, %none : !torch.vtensor<[1,64],f32>, !torch.vtensor<[8192,64],f32>, !torch.none -> !torch.vtensor<[1,8192],f32>
    %int8 = torch.constant.int 8
    %1 = torch.aten.div.Scalar %0, %int8 : !torch.vtensor<[1,8192],f32>, !torch.int -> !torch.vtensor<[1,8192],f32>
    %int-1 = torch.constant.int -1
    %none_0 = torch.constant.none
    %2 = torch.aten.softmax.int %1, %int-1, %none_0 : !torch.vtensor<[1,8192],f32>, !torch.int, !torch.none -> !torch.vtensor<[1,8192],f32>
    %int-1_1 = torch.constant.int -1
    %true = torch.constant.bool true
    %values, %indices = torch.aten.sort %2, %int-1_1, %true : !torch.vtensor<[1,8192],f32>, !torch.int, !torch.bool -> !torch.vtensor<[1,8192],f32>, !torch.vtensor<[1,8192],si64>
    %int-1_2 = torch.constant.int -1
    %none_3 = torch.constant.none
    %3 = torch.aten.cumsum %values, %int-1_2, %none_3 : !torch.vtensor<[1,8192],f32>, !torch.int, !torch.none -> !torch.vtensor<[1,8192],f32>
    %int1 = torch.constant.int 1
    %4 = torch.aten.sub.Tensor %3, %values, %int1 : !torch.vtensor<[1,8192],f32>, !torch.vtensor<[1,8192],f32>, !torch.int -> !torch.vtensor<[1,8192],f32>
    %float9.000000e-01 = torch.constant.float 9.000000e-01
    %5 = torch.aten.lt.Scalar %4, %float9.000000e-01 : !torch.vtensor<[1,8192],f32>, !torch.float -> !torch.vtensor<[1,8192],i1>
    %6 = torch.aten.mul.Tensor %values, %5 : !torch.vtensor<[1,8192],f32>, !torch.vtensor<[1,8192],i1> -> !torch.vtensor<[1,8192],f32>
    %int-1_4 = torch.constant.int -1
    %7 = torch.prim.ListConstruct %int-1_4 : (!torch.int) -> !torch.list<int>
    %true_5 = torch.constant.bool true
    %none_6 = torch.constant.none
    %8 = torch.aten.sum.dim_IntList %6, %7, %true_5, %none_6 : !torch.vtensor<[1,8192],f32>, !torch.list<int>, !torch.bool, !torch.none -> !torch.vtensor<[1,1],f32>
    %9 = torch.aten.div.Tensor %6, %8 : !torch.vtensor<[1,8192],f32>, !torch.vtensor<[1,1],f32> -> !torch.vtensor<[1,8192],f32>
    return %9 : !torch.vtensor<[1,8192],f32>
  }
}
