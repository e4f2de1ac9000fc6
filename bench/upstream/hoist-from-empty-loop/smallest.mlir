func.func @main() {
  %a = arith.constant 7 : i32
  %b = arith.constant 42 : i32
  %m = memref.alloc() : memref<i32>
  affine.store %a, %m[] : memref<i32>
  affine.for %i = 0 to 0 {
    affine.store %b, %m[] : memref<i32>
  }
  %v = affine.load %m[] : memref<i32>
  vector.print %v : i32
  return
}
