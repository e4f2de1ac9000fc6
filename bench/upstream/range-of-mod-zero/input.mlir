func.func @other() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %seed = arith.constant 11 : i32
  %buf = memref.alloc() : memref<16xi32>
  affine.for %k = 0 to 16 {
    %kk = arith.index_cast %k : index to i32
    affine.store %kk, %buf[%k] : memref<16xi32>
  }
  %m3 = memref.alloc() : memref<16xi32>
  scf.for %i1 = %c0 to %c16 step %c1 {
    %v2 = memref.load %buf[%i1] : memref<16xi32>
    %v4 = arith.xori %v2, %seed : i32
    %v5 = arith.xori %v4, %v2 : i32
    %v6 = arith.addi %v5, %v4 : i32
    memref.store %v6, %m3[%i1] : memref<16xi32>
  }
  %v9 = affine.for %i7 = 0 to 16 iter_args(%acc10 = %seed) -> i32 {
    %v8 = affine.load %m3[%i7] : memref<16xi32>
    %v11 = arith.subi %v8, %acc10 : i32
    %v12 = arith.muli %v11, %v8 : i32
    %v13 = arith.addi %v12, %v11 : i32
    affine.yield %v13 : i32
  }
  %v15 = memref.load %m3[%c1] : memref<16xi32>
  %v16 = arith.cmpi slt, %v15, %v9 : i32
  %v17 = scf.if %v16 -> i32 {
    %v18 = arith.muli %v15, %v9 : i32
    %v19 = arith.addi %v18, %v15 : i32
    scf.yield %v19 : i32
  } else {
    %v20 = arith.xori %v9, %v15 : i32
    %v21 = arith.subi %v20, %v9 : i32
    scf.yield %v21 : i32
  }
  %v23 = vector.load %m3[%c1] : memref<16xi32>, vector<4xi32>
  %v24 = vector.broadcast %v17 : i32 to vector<4xi32>
  %v25 = arith.muli %v23, %v24 : vector<4xi32>
  %v26 = arith.subi %v25, %v23 : vector<4xi32>
  %v27 = vector.reduction <add>, %v26 : vector<4xi32> into i32
  %m30 = memref.alloc() : memref<16xi32>
  scf.for %i28 = %c0 to %c16 step %c1 {
    %v29 = memref.load %m3[%i28] : memref<16xi32>
    %v31 = arith.addi %v29, %v27 : i32
    %v32 = arith.muli %v31, %v29 : i32
    %v33 = arith.addi %v32, %v31 : i32
    memref.store %v33, %m30[%i28] : memref<16xi32>
  }
  %v36 = affine.for %i34 = 0 to 16 iter_args(%acc37 = %v27) -> i32 {
    %v35 = affine.load %m30[%i34] : memref<16xi32>
    %v38 = arith.muli %v35, %acc37 : i32
    %v39 = arith.subi %v38, %v35 : i32
    %v40 = arith.xori %v39, %v38 : i32
    affine.yield %v40 : i32
  }
  %v42 = memref.load %m30[%c1] : memref<16xi32>
  %v43 = arith.cmpi slt, %v42, %v36 : i32
  %v44 = scf.if %v43 -> i32 {
    %v45 = arith.muli %v42, %v36 : i32
    %v46 = arith.subi %v45, %v42 : i32
    scf.yield %v46 : i32
  } else {
    %v47 = arith.muli %v36, %v42 : i32
    %v48 = arith.addi %v47, %v36 : i32
    scf.yield %v48 : i32
  }
  %v50 = vector.load %m30[%c1] : memref<16xi32>, vector<4xi32>
  %v51 = vector.broadcast %v44 : i32 to vector<4xi32>
  %v52 = arith.muli %v50, %v51 : vector<4xi32>
  %v53 = arith.subi %v52, %v50 : vector<4xi32>
  %v54 = vector.reduction <add>, %v53 : vector<4xi32> into i32
  return %v54 : i32
}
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
  %m57 = memref.alloc() : memref<16xi32>
  scf.for %i55 = %c0 to %c16 step %c1 {
    %v56 = memref.load %buf[%i55] : memref<16xi32>
    %v58 = arith.muli %v56, %seed : i32
    %v59 = arith.muli %v58, %v56 : i32
    %v60 = arith.addi %v59, %v58 : i32
    memref.store %v60, %m57[%i55] : memref<16xi32>
  }
  %v63 = affine.for %i61 = 0 to 16 iter_args(%acc64 = %seed) -> i32 {
    %v62 = affine.load %m57[%i61] : memref<16xi32>
    %v65 = arith.addi %v62, %acc64 : i32
    %v66 = arith.muli %v65, %v62 : i32
    %v67 = arith.muli %v66, %v65 : i32
    affine.yield %v67 : i32
  }
  %v69 = memref.load %m57[%c1] : memref<16xi32>
  %v70 = arith.cmpi slt, %v69, %v63 : i32
  %v71 = scf.if %v70 -> i32 {
    %v72 = arith.muli %v69, %v63 : i32
    %v73 = arith.muli %v72, %v69 : i32
    scf.yield %v73 : i32
  } else {
    %v74 = arith.xori %v63, %v69 : i32
    %v75 = arith.xori %v74, %v63 : i32
    scf.yield %v75 : i32
  }
  %v77 = vector.load %m57[%c1] : memref<16xi32>, vector<4xi32>
  %v78 = vector.broadcast %v71 : i32 to vector<4xi32>
  %v79 = arith.muli %v77, %v78 : vector<4xi32>
  %v80 = arith.muli %v79, %v77 : vector<4xi32>
  %v81 = vector.reduction <add>, %v80 : vector<4xi32> into i32
  %m84 = memref.alloc() : memref<16xi32>
  scf.for %i82 = %c0 to %c16 step %c1 {
    %v83 = memref.load %m57[%i82] : memref<16xi32>
    %v85 = arith.muli %v83, %v81 : i32
    %v86 = arith.muli %v85, %v83 : i32
    %v87 = arith.subi %v86, %v85 : i32
    memref.store %v87, %m84[%i82] : memref<16xi32>
  }
  %v90 = affine.for %i88 = 0 to 16 iter_args(%acc91 = %v81) -> i32 {
    %v89 = affine.load %m84[%i88] : memref<16xi32>
    %v92 = arith.xori %v89, %acc91 : i32
    %v93 = arith.addi %v92, %v89 : i32
    %v94 = arith.xori %v93, %v92 : i32
    affine.yield %v94 : i32
  }
  %v96 = memref.load %m84[%c1] : memref<16xi32>
  %v97 = arith.cmpi slt, %v96, %v90 : i32
  %v98 = scf.if %v97 -> i32 {
    %v99 = arith.subi %v96, %v90 : i32
    %v100 = arith.muli %v99, %v96 : i32
    scf.yield %v100 : i32
  } else {
    %v101 = arith.muli %v90, %v96 : i32
    %v102 = arith.xori %v101, %v90 : i32
    scf.yield %v102 : i32
  }
  %v104 = vector.load %m84[%c1] : memref<16xi32>, vector<4xi32>
  %v105 = vector.broadcast %v98 : i32 to vector<4xi32>
  %v106 = arith.addi %v104, %v105 : vector<4xi32>
  %v107 = arith.xori %v106, %v104 : vector<4xi32>
  %v108 = vector.reduction <add>, %v107 : vector<4xi32> into i32
  %nine = arith.constant 9 : index
  %bad = affine.apply affine_map<(d0) -> (d0 ceildiv 0)>(%nine)
  %badi = arith.index_cast %bad : index to i32
  %mixed = arith.addi %badi, %v108 : i32
  %m111 = memref.alloc() : memref<16xi32>
  scf.for %i109 = %c0 to %c16 step %c1 {
    %v110 = memref.load %m84[%i109] : memref<16xi32>
    %v112 = arith.xori %v110, %mixed : i32
    %v113 = arith.addi %v112, %v110 : i32
    %v114 = arith.xori %v113, %v112 : i32
    memref.store %v114, %m111[%i109] : memref<16xi32>
  }
  %v117 = affine.for %i115 = 0 to 16 iter_args(%acc118 = %mixed) -> i32 {
    %v116 = affine.load %m111[%i115] : memref<16xi32>
    %v119 = arith.addi %v116, %acc118 : i32
    %v120 = arith.xori %v119, %v116 : i32
    %v121 = arith.xori %v120, %v119 : i32
    affine.yield %v121 : i32
  }
  %v123 = memref.load %m111[%c1] : memref<16xi32>
  %v124 = arith.cmpi slt, %v123, %v117 : i32
  %v125 = scf.if %v124 -> i32 {
    %v126 = arith.xori %v123, %v117 : i32
    %v127 = arith.subi %v126, %v123 : i32
    scf.yield %v127 : i32
  } else {
    %v128 = arith.xori %v117, %v123 : i32
    %v129 = arith.muli %v128, %v117 : i32
    scf.yield %v129 : i32
  }
  %v131 = vector.load %m111[%c1] : memref<16xi32>, vector<4xi32>
  %v132 = vector.broadcast %v125 : i32 to vector<4xi32>
  %v133 = arith.subi %v131, %v132 : vector<4xi32>
  %v134 = arith.subi %v133, %v131 : vector<4xi32>
  %v135 = vector.reduction <add>, %v134 : vector<4xi32> into i32
  %m138 = memref.alloc() : memref<16xi32>
  scf.for %i136 = %c0 to %c16 step %c1 {
    %v137 = memref.load %m111[%i136] : memref<16xi32>
    %v139 = arith.muli %v137, %v135 : i32
    %v140 = arith.addi %v139, %v137 : i32
    %v141 = arith.xori %v140, %v139 : i32
    memref.store %v141, %m138[%i136] : memref<16xi32>
  }
  %v144 = affine.for %i142 = 0 to 16 iter_args(%acc145 = %v135) -> i32 {
    %v143 = affine.load %m138[%i142] : memref<16xi32>
    %v146 = arith.addi %v143, %acc145 : i32
    %v147 = arith.xori %v146, %v143 : i32
    %v148 = arith.subi %v147, %v146 : i32
    affine.yield %v148 : i32
  }
  %v150 = memref.load %m138[%c1] : memref<16xi32>
  %v151 = arith.cmpi slt, %v150, %v144 : i32
  %v152 = scf.if %v151 -> i32 {
    %v153 = arith.addi %v150, %v144 : i32
    %v154 = arith.subi %v153, %v150 : i32
    scf.yield %v154 : i32
  } else {
    %v155 = arith.xori %v144, %v150 : i32
    %v156 = arith.subi %v155, %v144 : i32
    scf.yield %v156 : i32
  }
  %v158 = vector.load %m138[%c1] : memref<16xi32>, vector<4xi32>
  %v159 = vector.broadcast %v152 : i32 to vector<4xi32>
  %v160 = arith.addi %v158, %v159 : vector<4xi32>
  %v161 = arith.subi %v160, %v158 : vector<4xi32>
  %v162 = vector.reduction <add>, %v161 : vector<4xi32> into i32
  vector.print %v162 : i32
  return
}
