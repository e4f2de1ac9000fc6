// SAYS: torch.aten.flip
!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> !t {
  %zero = torch.constant.int 0
  %axes = torch.prim.ListConstruct %zero, %zero : (!torch.int, !torch.int) -> !torch.list<int>
  %y = torch.aten.flip %x, %axes : !t, !torch.list<int> -> !t
  return %y : !t
}
