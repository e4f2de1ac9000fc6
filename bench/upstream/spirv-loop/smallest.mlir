func.func @f(%c: i1) {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^next, ^merge
  ^next:
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  return
}
