// GIVES: 8 16; -1 -2
!t = !torch.vtensor<[2],f32>
func.func @main(%x: !t) -> (!t, !t) {
  %three = torch.constant.int 3
  %yes = torch.constant.bool true
  %doubled = torch.prim.Loop %three, %yes, init(%x) {
  ^bb0(%i: !torch.int, %v: !t):
    %sum = func.call @double(%v) : (!t) -> !t
    torch.prim.Loop.condition %yes, iter(%sum : !t)
  } : (!torch.int, !torch.bool, !t) -> !t
  %chosen = torch.prim.If %yes -> (!t) {
    %negated = torch.aten.neg %x : !t -> !t
    torch.prim.If.yield %negated : !t
  } else {
    torch.prim.If.yield %x : !t
  }
  return %doubled, %chosen : !t, !t
}
func.func private @double(%v: !t) -> !t {
  %two = torch.constant.float 2.0
  %sum = torch.aten.mul.Scalar %v, %two : !t, !torch.float -> !t
  return %sum : !t
}
