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
  %m1069 = memref.alloc() : memref<16xi32>
  scf.for %i1067 = %c0 to %c16 step %c1 {
    %v1068 = memref.load %buf[%i1067] : memref<16xi32>
    %v1070 = arith.muli %v1068, %seed : i32
    %v1071 = arith.muli %v1070, %v1068 : i32
    %v1072 = arith.muli %v1071, %v1070 : i32
    memref.store %v1072, %m1069[%i1067] : memref<16xi32>
  }
  %v1075 = affine.for %i1073 = 0 to 16 iter_args(%acc1076 = %seed) -> i32 {
    %v1074 = affine.load %m1069[%i1073] : memref<16xi32>
    %v1077 = arith.subi %v1074, %acc1076 : i32
    %v1078 = arith.subi %v1077, %v1074 : i32
    %v1079 = arith.addi %v1078, %v1077 : i32
    affine.yield %v1079 : i32
  }
  %v1081 = memref.load %m1069[%c1] : memref<16xi32>
  %v1082 = arith.cmpi slt, %v1081, %v1075 : i32
  %v1083 = scf.if %v1082 -> i32 {
    %v1084 = arith.addi %v1081, %v1075 : i32
    %v1085 = arith.muli %v1084, %v1081 : i32
    scf.yield %v1085 : i32
  } else {
    %v1086 = arith.subi %v1075, %v1081 : i32
    %v1087 = arith.addi %v1086, %v1075 : i32
    scf.yield %v1087 : i32
  }
  %v1089 = vector.load %m1069[%c1] : memref<16xi32>, vector<4xi32>
  %v1090 = vector.broadcast %v1083 : i32 to vector<4xi32>
  %v1091 = arith.xori %v1089, %v1090 : vector<4xi32>
  %v1092 = arith.muli %v1091, %v1089 : vector<4xi32>
  %v1093 = vector.reduction <add>, %v1092 : vector<4xi32> into i32
  %m1096 = memref.alloc() : memref<16xi32>
  scf.for %i1094 = %c0 to %c16 step %c1 {
    %v1095 = memref.load %m1069[%i1094] : memref<16xi32>
    %v1097 = arith.xori %v1095, %v1093 : i32
    %v1098 = arith.subi %v1097, %v1095 : i32
    %v1099 = arith.subi %v1098, %v1097 : i32
    memref.store %v1099, %m1096[%i1094] : memref<16xi32>
  }
  %v1102 = affine.for %i1100 = 0 to 16 iter_args(%acc1103 = %v1093) -> i32 {
    %v1101 = affine.load %m1096[%i1100] : memref<16xi32>
    %v1104 = arith.addi %v1101, %acc1103 : i32
    %v1105 = arith.muli %v1104, %v1101 : i32
    %v1106 = arith.subi %v1105, %v1104 : i32
    affine.yield %v1106 : i32
  }
  %v1108 = memref.load %m1096[%c1] : memref<16xi32>
  %v1109 = arith.cmpi slt, %v1108, %v1102 : i32
  %v1110 = scf.if %v1109 -> i32 {
    %v1111 = arith.addi %v1108, %v1102 : i32
    %v1112 = arith.addi %v1111, %v1108 : i32
    scf.yield %v1112 : i32
  } else {
    %v1113 = arith.muli %v1102, %v1108 : i32
    %v1114 = arith.subi %v1113, %v1102 : i32
    scf.yield %v1114 : i32
  }
  %v1116 = vector.load %m1096[%c1] : memref<16xi32>, vector<4xi32>
  %v1117 = vector.broadcast %v1110 : i32 to vector<4xi32>
  %v1118 = arith.addi %v1116, %v1117 : vector<4xi32>
  %v1119 = arith.xori %v1118, %v1116 : vector<4xi32>
  %v1120 = vector.reduction <add>, %v1119 : vector<4xi32> into i32
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %w:3 = scf.while (%state = %zero) : (i32) -> (i32, i32, i32) {
    %go = arith.cmpi slt, %state, %five : i32
    %value = scf.if %go -> i32 {
      %step = arith.addi %state, %five : i32
      scf.yield %step : i32
    } else {
      scf.yield %seed : i32
    }
    scf.condition(%go) %value, %value, %state : i32, i32, i32
  } do {
  ^bb0(%first: i32, %second: i32, %old: i32):
    scf.yield %second : i32
  }
  %sum = arith.addi %w#2, %v1120 : i32
  vector.print %sum : i32
  %m1123 = memref.alloc() : memref<16xi32>
  scf.for %i1121 = %c0 to %c16 step %c1 {
    %v1122 = memref.load %m1096[%i1121] : memref<16xi32>
    %v1124 = arith.addi %v1122, %sum : i32
    %v1125 = arith.xori %v1124, %v1122 : i32
    %v1126 = arith.subi %v1125, %v1124 : i32
    memref.store %v1126, %m1123[%i1121] : memref<16xi32>
  }
  %v1129 = affine.for %i1127 = 0 to 16 iter_args(%acc1130 = %sum) -> i32 {
    %v1128 = affine.load %m1123[%i1127] : memref<16xi32>
    %v1131 = arith.subi %v1128, %acc1130 : i32
    %v1132 = arith.subi %v1131, %v1128 : i32
    %v1133 = arith.subi %v1132, %v1131 : i32
    affine.yield %v1133 : i32
  }
  %v1135 = memref.load %m1123[%c1] : memref<16xi32>
  %v1136 = arith.cmpi slt, %v1135, %v1129 : i32
  %v1137 = scf.if %v1136 -> i32 {
    %v1138 = arith.addi %v1135, %v1129 : i32
    %v1139 = arith.muli %v1138, %v1135 : i32
    scf.yield %v1139 : i32
  } else {
    %v1140 = arith.subi %v1129, %v1135 : i32
    %v1141 = arith.xori %v1140, %v1129 : i32
    scf.yield %v1141 : i32
  }
  %v1143 = vector.load %m1123[%c1] : memref<16xi32>, vector<4xi32>
  %v1144 = vector.broadcast %v1137 : i32 to vector<4xi32>
  %v1145 = arith.addi %v1143, %v1144 : vector<4xi32>
  %v1146 = arith.muli %v1145, %v1143 : vector<4xi32>
  %v1147 = vector.reduction <add>, %v1146 : vector<4xi32> into i32
  %m1150 = memref.alloc() : memref<16xi32>
  scf.for %i1148 = %c0 to %c16 step %c1 {
    %v1149 = memref.load %m1123[%i1148] : memref<16xi32>
    %v1151 = arith.xori %v1149, %v1147 : i32
    %v1152 = arith.xori %v1151, %v1149 : i32
    %v1153 = arith.addi %v1152, %v1151 : i32
    memref.store %v1153, %m1150[%i1148] : memref<16xi32>
  }
  %v1156 = affine.for %i1154 = 0 to 16 iter_args(%acc1157 = %v1147) -> i32 {
    %v1155 = affine.load %m1150[%i1154] : memref<16xi32>
    %v1158 = arith.addi %v1155, %acc1157 : i32
    %v1159 = arith.addi %v1158, %v1155 : i32
    %v1160 = arith.xori %v1159, %v1158 : i32
    affine.yield %v1160 : i32
  }
  %v1162 = memref.load %m1150[%c1] : memref<16xi32>
  %v1163 = arith.cmpi slt, %v1162, %v1156 : i32
  %v1164 = scf.if %v1163 -> i32 {
    %v1165 = arith.subi %v1162, %v1156 : i32
    %v1166 = arith.xori %v1165, %v1162 : i32
    scf.yield %v1166 : i32
  } else {
    %v1167 = arith.addi %v1156, %v1162 : i32
    %v1168 = arith.xori %v1167, %v1156 : i32
    scf.yield %v1168 : i32
  }
  %v1170 = vector.load %m1150[%c1] : memref<16xi32>, vector<4xi32>
  %v1171 = vector.broadcast %v1164 : i32 to vector<4xi32>
  %v1172 = arith.muli %v1170, %v1171 : vector<4xi32>
  %v1173 = arith.addi %v1172, %v1170 : vector<4xi32>
  %v1174 = vector.reduction <add>, %v1173 : vector<4xi32> into i32
  vector.print %v1174 : i32
  return
}
