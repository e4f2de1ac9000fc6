func.func @f(%token: !async.token) attributes {llvm.emit_c_interface} {
  return
}
