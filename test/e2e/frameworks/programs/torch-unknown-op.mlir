// SAYS: torch.aten.sparkle
!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> !t {
  %y = torch.operator "torch.aten.sparkle"(%x) : (!t) -> !t
  return %y : !t
}
