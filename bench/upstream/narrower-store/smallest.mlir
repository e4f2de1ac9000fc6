func.func @main() {
  %wide = arith.constant dense<3> : vector<4xi32>
  %narrow = arith.constant dense<8> : vector<1xi32>
  %m = memref.alloc() : memref<4xi32>
  affine.vector_store %wide, %m[0] : memref<4xi32>, vector<4xi32>
  affine.vector_store %narrow, %m[0] : memref<4xi32>, vector<1xi32>
  %v = affine.load %m[2] : memref<4xi32>
  vector.print %v : i32
  return
}
