func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %seed = arith.constant 11 : i32
  %buf = memref.alloc() : memref<16xi32>
  affine.for %k = 0 to 16 {
    %kk = arith.index_cast %k : index to i32
    affine.store %kk, %buf[%k] : memref<16xi32>
  }
  %m961 = memref.alloc() : memref<16xi32>
  scf.for %i959 = %c0 to %c16 step %c1 {
    %v960 = memref.load %buf[%i959] : memref<16xi32>
    %v962 = arith.muli %v960, %seed : i32
    %v963 = arith.addi %v962, %v960 : i32
    %v964 = arith.xori %v963, %v962 : i32
    memref.store %v964, %m961[%i959] : memref<16xi32>
  }
  %v967 = affine.for %i965 = 0 to 16 iter_args(%acc968 = %seed) -> i32 {
    %v966 = affine.load %m961[%i965] : memref<16xi32>
    %v969 = arith.muli %v966, %acc968 : i32
    %v970 = arith.muli %v969, %v966 : i32
    %v971 = arith.subi %v970, %v969 : i32
    affine.yield %v971 : i32
  }
  %v973 = memref.load %m961[%c1] : memref<16xi32>
  %v974 = arith.cmpi slt, %v973, %v967 : i32
  %v975 = scf.if %v974 -> i32 {
    %v976 = arith.subi %v973, %v967 : i32
    %v977 = arith.subi %v976, %v973 : i32
    scf.yield %v977 : i32
  } else {
    %v978 = arith.addi %v967, %v973 : i32
    %v979 = arith.xori %v978, %v967 : i32
    scf.yield %v979 : i32
  }
  %v981 = vector.load %m961[%c1] : memref<16xi32>, vector<4xi32>
  %v982 = vector.broadcast %v975 : i32 to vector<4xi32>
  %v983 = arith.xori %v981, %v982 : vector<4xi32>
  %v984 = arith.subi %v983, %v981 : vector<4xi32>
  %v985 = vector.reduction <add>, %v984 : vector<4xi32> into i32
  %m988 = memref.alloc() : memref<16xi32>
  scf.for %i986 = %c0 to %c16 step %c1 {
    %v987 = memref.load %m961[%i986] : memref<16xi32>
    %v989 = arith.muli %v987, %v985 : i32
    %v990 = arith.subi %v989, %v987 : i32
    %v991 = arith.subi %v990, %v989 : i32
    memref.store %v991, %m988[%i986] : memref<16xi32>
  }
  %v994 = affine.for %i992 = 0 to 16 iter_args(%acc995 = %v985) -> i32 {
    %v993 = affine.load %m988[%i992] : memref<16xi32>
    %v996 = arith.muli %v993, %acc995 : i32
    %v997 = arith.subi %v996, %v993 : i32
    %v998 = arith.addi %v997, %v996 : i32
    affine.yield %v998 : i32
  }
  %v1000 = memref.load %m988[%c1] : memref<16xi32>
  %v1001 = arith.cmpi slt, %v1000, %v994 : i32
  %v1002 = scf.if %v1001 -> i32 {
    %v1003 = arith.muli %v1000, %v994 : i32
    %v1004 = arith.subi %v1003, %v1000 : i32
    scf.yield %v1004 : i32
  } else {
    %v1005 = arith.subi %v994, %v1000 : i32
    %v1006 = arith.addi %v1005, %v994 : i32
    scf.yield %v1006 : i32
  }
  %v1008 = vector.load %m988[%c1] : memref<16xi32>, vector<4xi32>
  %v1009 = vector.broadcast %v1002 : i32 to vector<4xi32>
  %v1010 = arith.addi %v1008, %v1009 : vector<4xi32>
  %v1011 = arith.muli %v1010, %v1008 : vector<4xi32>
  %v1012 = vector.reduction <add>, %v1011 : vector<4xi32> into i32
  affine.for %some = 0 to 6 {
    %old = affine.load %m988[%some] : memref<16xi32>
    %new = arith.addi %old, %seed : i32
    affine.store %new, %m988[%some] : memref<16xi32>
  }
  %probe = affine.load %m988[7] : memref<16xi32>
  vector.print %probe : i32
  %m1015 = memref.alloc() : memref<16xi32>
  scf.for %i1013 = %c0 to %c16 step %c1 {
    %v1014 = memref.load %m988[%i1013] : memref<16xi32>
    %v1016 = arith.subi %v1014, %probe : i32
    %v1017 = arith.addi %v1016, %v1014 : i32
    %v1018 = arith.muli %v1017, %v1016 : i32
    memref.store %v1018, %m1015[%i1013] : memref<16xi32>
  }
  %v1021 = affine.for %i1019 = 0 to 16 iter_args(%acc1022 = %probe) -> i32 {
    %v1020 = affine.load %m1015[%i1019] : memref<16xi32>
    %v1023 = arith.addi %v1020, %acc1022 : i32
    %v1024 = arith.addi %v1023, %v1020 : i32
    %v1025 = arith.muli %v1024, %v1023 : i32
    affine.yield %v1025 : i32
  }
  %v1027 = memref.load %m1015[%c1] : memref<16xi32>
  %v1028 = arith.cmpi slt, %v1027, %v1021 : i32
  %v1029 = scf.if %v1028 -> i32 {
    %v1030 = arith.subi %v1027, %v1021 : i32
    %v1031 = arith.xori %v1030, %v1027 : i32
    scf.yield %v1031 : i32
  } else {
    %v1032 = arith.subi %v1021, %v1027 : i32
    %v1033 = arith.subi %v1032, %v1021 : i32
    scf.yield %v1033 : i32
  }
  %v1035 = vector.load %m1015[%c1] : memref<16xi32>, vector<4xi32>
  %v1036 = vector.broadcast %v1029 : i32 to vector<4xi32>
  %v1037 = arith.muli %v1035, %v1036 : vector<4xi32>
  %v1038 = arith.muli %v1037, %v1035 : vector<4xi32>
  %v1039 = vector.reduction <add>, %v1038 : vector<4xi32> into i32
  %m1042 = memref.alloc() : memref<16xi32>
  scf.for %i1040 = %c0 to %c16 step %c1 {
    %v1041 = memref.load %m1015[%i1040] : memref<16xi32>
    %v1043 = arith.xori %v1041, %v1039 : i32
    %v1044 = arith.muli %v1043, %v1041 : i32
    %v1045 = arith.xori %v1044, %v1043 : i32
    memref.store %v1045, %m1042[%i1040] : memref<16xi32>
  }
  %v1048 = affine.for %i1046 = 0 to 16 iter_args(%acc1049 = %v1039) -> i32 {
    %v1047 = affine.load %m1042[%i1046] : memref<16xi32>
    %v1050 = arith.xori %v1047, %acc1049 : i32
    %v1051 = arith.muli %v1050, %v1047 : i32
    %v1052 = arith.xori %v1051, %v1050 : i32
    affine.yield %v1052 : i32
  }
  %v1054 = memref.load %m1042[%c1] : memref<16xi32>
  %v1055 = arith.cmpi slt, %v1054, %v1048 : i32
  %v1056 = scf.if %v1055 -> i32 {
    %v1057 = arith.xori %v1054, %v1048 : i32
    %v1058 = arith.muli %v1057, %v1054 : i32
    scf.yield %v1058 : i32
  } else {
    %v1059 = arith.addi %v1048, %v1054 : i32
    %v1060 = arith.subi %v1059, %v1048 : i32
    scf.yield %v1060 : i32
  }
  %v1062 = vector.load %m1042[%c1] : memref<16xi32>, vector<4xi32>
  %v1063 = vector.broadcast %v1056 : i32 to vector<4xi32>
  %v1064 = arith.subi %v1062, %v1063 : vector<4xi32>
  %v1065 = arith.xori %v1064, %v1062 : vector<4xi32>
  %v1066 = vector.reduction <add>, %v1065 : vector<4xi32> into i32
  vector.print %v1066 : i32
  return
}
