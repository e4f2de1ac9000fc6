func.func @f(%c: i1) {
  return
^spin:
  cf.cond_br %c, ^out, ^spin
^out:
  return
}
