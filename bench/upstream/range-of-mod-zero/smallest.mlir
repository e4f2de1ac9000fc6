func.func @f(%n: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 ceildiv 0)>(%n)
  return %0 : index
}
