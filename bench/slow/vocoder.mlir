module @module {
  func.func @main(%arg0: !torch.vtensor<[1,128,100],f32>, %arg1: !torch.vtensor<[128,64,16],f32>, %arg2: !torch.vtensor<[64],f32>, %arg3: !torch.vtensor<[64,1],f32>) -> !torch.vtensor<[1,800],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int8 = torch.constant.int 8
    %0 = torch.prim.ListConstruct %int8 : (!torch.int) -> !torch.list<int>
    %int4 = torch.constant.int 4
    %1 = torch.prim.ListConstruct %int4 : (!torch.int) -> !torch.list<int>
    %int0 = torch.constant.int 0
    %2 = torch.prim.ListConstruct %int0 : (!torch.int) -> !torch.list<int>
    %int1 = torch.constant.int 1
    %int1_0 = torch.constant.int 1
    %3 = torch.prim.ListConstruct %int1_0 : (!torch.int) -> !torch.list<int>
    %4 = torch.aten.conv_transpose1d %arg0, %arg1, %arg2, %0, %1, %2, %int1, %3 : !torch.vtensor<[1,128,100],f32>, !torch.vtensor<[128,64,16],f32>, !torch.vtensor<[64],f32>, !torch.list<int>, !torch.list<int>, !torch.list<int>, !torch.int, !torch.list<int> -> !torch.vtensor<[1,64,800],f32>
    %float1.000000e-01 = torch.constant.float 1.000000e-01
    %5 = torch.aten.leaky_relu %4, %float1.000000e-01 : !torch.vtensor<[1,64,800],f32>, !torch.float -> !torch.vtensor<[1,64,800],f32>
    %6 = torch.aten.mul.Tensor %5, %arg3 : !torch.vtensor<[1,64,800],f32>, !torch.vtensor<[64,1],f32> -> !torch.vtensor<[1,64,800],f32>
    %int1_1 = torch.constant.int 1
    %7 = torch.prim.ListConstruct %int1_1 : (!torch.int) -> !torch.list<int>
    %false = torch.constant.bool false
    %none = torch.constant.none
    %8 = torch.aten.sum.dim_IntList %6, %7, %false, %none : !torch.vtensor<[1,64,800],f32>, !torch.list<int>, !torch.bool, !torch.none -> !torch.vtensor<[1,800],f32>
    %9 = torch.aten.tanh %8 : !torch.vtensor<[1,800],f32> -> !torch.vtensor<[1,800],f32>
    return %9 : !torch.vtensor<[1,800],f32>
  }
}
