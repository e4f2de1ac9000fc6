module @module {
  func.func @main(%arg0: !torch.vtensor<[1,64,56,56],f32>, %arg1: !torch.vtensor<[64,64,3,3],f32>, %arg2: !torch.vtensor<[64,64,3,3],f32>, %arg3: !torch.vtensor<[64],f32>, %arg4: !torch.vtensor<[64],f32>) -> !torch.vtensor<[1,64],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int1 = torch.constant.int 1
    %int1_0 = torch.constant.int 1
    %0 = torch.prim.ListConstruct %int1, %int1_0 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_1 = torch.constant.int 1
    %int1_2 = torch.constant.int 1
    %1 = torch.prim.ListConstruct %int1_1, %int1_2 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_3 = torch.constant.int 1
    %int1_4 = torch.constant.int 1
    %2 = torch.prim.ListConstruct %int1_3, %int1_4 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_5 = torch.constant.int 1
    %3 = torch.aten.conv2d %arg0, %arg1, %arg3, %0, %1, %2, %int1_5 : !torch.vtensor<[1,64,56,56],f32>, !torch.vtensor<[64,64,3,3],f32>, !torch.vtensor<[64],f32>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.int -> !torch.vtensor<[1,64,56,56],f32>
    %4 = torch.aten.relu %3 : !torch.vtensor<[1,64,56,56],f32> -> !torch.vtensor<[1,64,56,56],f32>
    %int1_6 = torch.constant.int 1
    %int1_7 = torch.constant.int 1
    %5 = torch.prim.ListConstruct %int1_6, %int1_7 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_8 = torch.constant.int 1
    %int1_9 = torch.constant.int 1
    %6 = torch.prim.ListConstruct %int1_8, %int1_9 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_10 = torch.constant.int 1
    %int1_11 = torch.constant.int 1
    %7 = torch.prim.ListConstruct %int1_10, %int1_11 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_12 = torch.constant.int 1
    %8 = torch.aten.conv2d %4, %arg2, %arg4, %5, %6, %7, %int1_12 : !torch.vtensor<[1,64,56,56],f32>, !torch.vtensor<[64,64,3,3],f32>, !torch.vtensor<[64],f32>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.int -> !torch.vtensor<[1,64,56,56],f32>
    %int1_13 = torch.constant.int 1
    %9 = torch.aten.add.Tensor %arg0, %8, %int1_13 : !torch.vtensor<[1,64,56,56],f32>, !torch.vtensor<[1,64,56,56],f32>, !torch.int -> !torch.vtensor<[1,64,56,56],f32>
    %10 = torch.aten.relu %9 : !torch.vtensor<[1,64,56,56],f32> -> !torch.vtensor<[1,64,56,56],f32>
    %int2 = torch.constant.int 2
    %int2_14 = torch.constant.int 2
    %11 = torch.prim.ListConstruct %int2, %int2_14 : (!torch.int, !torch.int) -> !torch.list<int>
    %12 = torch.prim.ListConstruct  : () -> !torch.list<int>
    %int0 = torch.constant.int 0
    %int0_15 = torch.constant.int 0
    %13 = torch.prim.ListConstruct %int0, %int0_15 : (!torch.int, !torch.int) -> !torch.list<int>
    %int1_16 = torch.constant.int 1
    %int1_17 = torch.constant.int 1
    %14 = torch.prim.ListConstruct %int1_16, %int1_17 : (!torch.int, !torch.int) -> !torch.list<int>
    %false = torch.constant.bool false
    %15 = torch.aten.max_pool2d %10, %11, %12, %13, %14, %false : !torch.vtensor<[1,64,56,56],f32>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.bool -> !torch.vtensor<[1,64,28,28],f32>
    %int2_18 = torch.constant.int 2
    %int3 = torch.constant.int 3
    %16 = torch.prim.ListConstruct %int2_18, %int3 : (!torch.int, !torch.int) -> !torch.list<int>
    %false_19 = torch.constant.bool false
    %none = torch.constant.none
    %17 = torch.aten.mean.dim %15, %16, %false_19, %none : !torch.vtensor<[1,64,28,28],f32>, !torch.list<int>, !torch.bool, !torch.none -> !torch.vtensor<[1,64],f32>
    return %17 : !torch.vtensor<[1,64],f32>
  }
}
