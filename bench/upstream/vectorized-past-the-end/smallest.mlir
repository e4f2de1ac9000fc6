func.func @main() {
  %a = arith.constant 7 : i32
  %b = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  affine.store %a, %m[3] : memref<4xi32>
  affine.for %i = 0 to 3 {
    affine.store %b, %m[%i] : memref<4xi32>
  }
  %v = affine.load %m[3] : memref<4xi32>
  vector.print %v : i32
  return
}
