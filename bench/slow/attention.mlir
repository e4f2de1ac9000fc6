module @module {
  func.func @main(%arg0: !torch.vtensor<[1,197,384],f32>, %arg1: !torch.vtensor<[1152,384],f32>, %arg2: !torch.vtensor<[384,384],f32>, %arg3: !torch.vtensor<[384],f32>, %arg4: !torch.vtensor<[384],f32>) -> !torch.vtensor<[1,197,384],f32> attributes {torch.assume_strict_symbolic_shapes} {
    %int384 = torch.constant.int 384
    %0 = torch.prim.ListConstruct %int384 : (!torch.int) -> !torch.list<int>
    %float1.000000e-05 = torch.constant.float 1.000000e-05
    %false = torch.constant.bool false
    %1 = torch.aten.layer_norm %arg0, %0, %arg3, %arg4, %float1.000000e-05, %false : !torch.vtensor<[1,197,384],f32>, !torch.list<int>, !torch.vtensor<[384],f32>, !torch.vtensor<[384],f32>, !torch.float, !torch.bool -> !torch.vtensor<[1,197,384],f32>
    %none = torch.constant.none
    %2 = torch.aten.linear %1, %arg1, %none : !torch.vtensor<[1,197,384],f32>, !torch.vtensor<[1152,384],f32>, !torch.none -> !torch.vtensor<[1,197,1152],f32>
    %int1 = torch.constant.int 1
    %int197 = torch.constant.int 197
    %int3 = torch.constant.int 3
    %int6 = torch.constant.int 6
    %int64 = torch.constant.int 64
    %3 = torch.prim.ListConstruct %int1, %int197, %int3, %int6, %int64 : (!torch.int, !torch.int, !torch.int, !torch.int, !torch.int) -> !torch.list<int>
    %4 = torch.aten.view %2, %3 : !torch.vtensor<[1,197,1152],f32>, !torch.list<int> -> !torch.vtensor<[1,197,3,6,64],f32>
    %int2 = torch.constant.int 2
    %int0 = torch.constant.int 0
    %int3_0 = torch.constant.int 3
    %int1_1 = torch.constant.int 1
    %int4 = torch.constant.int 4
    %5 = torch.prim.ListConstruct %int2, %int0, %int3_0, %int1_1, %int4 : (!torch.int, !torch.int, !torch.int, !torch.int, !torch.int) -> !torch.list<int>
    %6 = torch.aten.permute %4, %5 : !torch.vtensor<[1,197,3,6,64],f32>, !torch.list<int> -> !torch.vtensor<[3,1,6,197,64],f32>
    %int0_2 = torch.constant.int 0
    %7 = torch.aten.unbind.int %6, %int0_2 : !torch.vtensor<[3,1,6,197,64],f32>, !torch.int -> !torch.list<vtensor>
    %8:3 = torch.prim.ListUnpack %7 : !torch.list<vtensor> -> !torch.vtensor<[1,6,197,64],f32>, !torch.vtensor<[1,6,197,64],f32>, !torch.vtensor<[1,6,197,64],f32>
    %none_3 = torch.constant.none
    %float0.000000e00 = torch.constant.float 0.000000e+00
    %false_4 = torch.constant.bool false
    %none_5 = torch.constant.none
    %false_6 = torch.constant.bool false
    %9 = torch.aten.scaled_dot_product_attention %8#0, %8#1, %8#2, %none_3, %float0.000000e00, %false_4, %none_5, %false_6 : !torch.vtensor<[1,6,197,64],f32>, !torch.vtensor<[1,6,197,64],f32>, !torch.vtensor<[1,6,197,64],f32>, !torch.none, !torch.float, !torch.bool, !torch.none, !torch.bool -> !torch.vtensor<[1,6,197,64],f32>
    %int1_7 = torch.constant.int 1
    %int2_8 = torch.constant.int 2
    %10 = torch.aten.transpose.int %9, %int1_7, %int2_8 : !torch.vtensor<[1,6,197,64],f32>, !torch.int, !torch.int -> !torch.vtensor<[1,197,6,64],f32>
    %int1_9 = torch.constant.int 1
    %int197_10 = torch.constant.int 197
    %int384_11 = torch.constant.int 384
    %11 = torch.prim.ListConstruct %int1_9, %int197_10, %int384_11 : (!torch.int, !torch.int, !torch.int) -> !torch.list<int>
    %12 = torch.aten.reshape %10, %11 : !torch.vtensor<[1,197,6,64],f32>, !torch.list<int> -> !torch.vtensor<[1,197,384],f32>
    %none_12 = torch.constant.none
    %13 = torch.aten.linear %12, %arg2, %none_12 : !torch.vtensor<[1,197,384],f32>, !torch.vtensor<[384,384],f32>, !torch.none -> !torch.vtensor<[1,197,384],f32>
    %int1_13 = torch.constant.int 1
    %14 = torch.aten.add.Tensor %arg0, %13, %int1_13 : !torch.vtensor<[1,197,384],f32>, !torch.vtensor<[1,197,384],f32>, !torch.int -> !torch.vtensor<[1,197,384],f32>
    return %14 : !torch.vtensor<[1,197,384],f32>
  }
}
