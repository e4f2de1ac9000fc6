// GIVES: 3; 2; 1.5 2; 7 7 7; 0 1
!open = !torch.vtensor<[?],f64>
!brain = !torch.vtensor<[2],bf16>
!longs = !torch.vtensor<[?],si64>
!bools = !torch.vtensor<[2],i1>
func.func @main(%x: !open, %y: !brain) -> (!torch.vtensor<[],f64>, !torch.vtensor<[],si64>, !brain, !longs, !bools) {
  %s0 = torch.symbolic_int "s0" {min_val = 2, max_val = 99} : !torch.int
  torch.bind_symbolic_shape %x, [%s0], affine_map<()[s0] -> (s0)> : !open
  %none = torch.constant.none
  %no = torch.constant.bool false
  %zero = torch.constant.int 0
  %top, %at = torch.aten.max.dim %x, %zero, %no : !open, !torch.int, !torch.bool -> !torch.vtensor<[],f64>, !torch.vtensor<[],si64>
  %least = torch.constant.float 1.5
  %clipped = torch.aten.clamp %y, %least, %none : !brain, !torch.float, !torch.none -> !brain
  %size = torch.aten.size.int %x, %zero : !open, !torch.int -> !torch.int
  %sizes = torch.prim.ListConstruct %size : (!torch.int) -> !torch.list<int>
  %seven = torch.constant.int 7
  %int64 = torch.constant.int 4
  %gpu = torch.constant.device "cuda:0"
  %full = torch.aten.full %sizes, %seven, %int64, %none, %gpu, %no : !torch.list<int>, !torch.int, !torch.int, !torch.none, !torch.Device, !torch.bool -> !longs
  %mask = torch.vtensor.literal(dense<[true, false]> : tensor<2xi1>) : !bools
  %other = torch.aten.logical_not %mask : !bools -> !bools
  return %top, %at, %clipped, %full, %other : !torch.vtensor<[],f64>, !torch.vtensor<[],si64>, !brain, !longs, !bools
}
