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
  %m853 = memref.alloc() : memref<16xi32>
  scf.for %i851 = %c0 to %c16 step %c1 {
    %v852 = memref.load %buf[%i851] : memref<16xi32>
    %v854 = arith.xori %v852, %seed : i32
    %v855 = arith.addi %v854, %v852 : i32
    %v856 = arith.addi %v855, %v854 : i32
    memref.store %v856, %m853[%i851] : memref<16xi32>
  }
  %v859 = affine.for %i857 = 0 to 16 iter_args(%acc860 = %seed) -> i32 {
    %v858 = affine.load %m853[%i857] : memref<16xi32>
    %v861 = arith.subi %v858, %acc860 : i32
    %v862 = arith.xori %v861, %v858 : i32
    %v863 = arith.subi %v862, %v861 : i32
    affine.yield %v863 : i32
  }
  %v865 = memref.load %m853[%c1] : memref<16xi32>
  %v866 = arith.cmpi slt, %v865, %v859 : i32
  %v867 = scf.if %v866 -> i32 {
    %v868 = arith.addi %v865, %v859 : i32
    %v869 = arith.xori %v868, %v865 : i32
    scf.yield %v869 : i32
  } else {
    %v870 = arith.muli %v859, %v865 : i32
    %v871 = arith.addi %v870, %v859 : i32
    scf.yield %v871 : i32
  }
  %v873 = vector.load %m853[%c1] : memref<16xi32>, vector<4xi32>
  %v874 = vector.broadcast %v867 : i32 to vector<4xi32>
  %v875 = arith.subi %v873, %v874 : vector<4xi32>
  %v876 = arith.muli %v875, %v873 : vector<4xi32>
  %v877 = vector.reduction <add>, %v876 : vector<4xi32> into i32
  %m880 = memref.alloc() : memref<16xi32>
  scf.for %i878 = %c0 to %c16 step %c1 {
    %v879 = memref.load %m853[%i878] : memref<16xi32>
    %v881 = arith.addi %v879, %v877 : i32
    %v882 = arith.addi %v881, %v879 : i32
    %v883 = arith.subi %v882, %v881 : i32
    memref.store %v883, %m880[%i878] : memref<16xi32>
  }
  %v886 = affine.for %i884 = 0 to 16 iter_args(%acc887 = %v877) -> i32 {
    %v885 = affine.load %m880[%i884] : memref<16xi32>
    %v888 = arith.xori %v885, %acc887 : i32
    %v889 = arith.addi %v888, %v885 : i32
    %v890 = arith.subi %v889, %v888 : i32
    affine.yield %v890 : i32
  }
  %v892 = memref.load %m880[%c1] : memref<16xi32>
  %v893 = arith.cmpi slt, %v892, %v886 : i32
  %v894 = scf.if %v893 -> i32 {
    %v895 = arith.muli %v892, %v886 : i32
    %v896 = arith.xori %v895, %v892 : i32
    scf.yield %v896 : i32
  } else {
    %v897 = arith.addi %v886, %v892 : i32
    %v898 = arith.xori %v897, %v886 : i32
    scf.yield %v898 : i32
  }
  %v900 = vector.load %m880[%c1] : memref<16xi32>, vector<4xi32>
  %v901 = vector.broadcast %v894 : i32 to vector<4xi32>
  %v902 = arith.muli %v900, %v901 : vector<4xi32>
  %v903 = arith.muli %v902, %v900 : vector<4xi32>
  %v904 = vector.reduction <add>, %v903 : vector<4xi32> into i32
  %wide = vector.broadcast %v904 : i32 to vector<4xi32>
  %narrow = vector.broadcast %seed : i32 to vector<1xi32>
  affine.vector_store %wide, %m880[0] : memref<16xi32>, vector<4xi32>
  affine.vector_store %narrow, %m880[0] : memref<16xi32>, vector<1xi32>
  %probe = memref.load %m880[%c1] : memref<16xi32>
  vector.print %probe : i32
  %m907 = memref.alloc() : memref<16xi32>
  scf.for %i905 = %c0 to %c16 step %c1 {
    %v906 = memref.load %m880[%i905] : memref<16xi32>
    %v908 = arith.xori %v906, %probe : i32
    %v909 = arith.subi %v908, %v906 : i32
    %v910 = arith.xori %v909, %v908 : i32
    memref.store %v910, %m907[%i905] : memref<16xi32>
  }
  %v913 = affine.for %i911 = 0 to 16 iter_args(%acc914 = %probe) -> i32 {
    %v912 = affine.load %m907[%i911] : memref<16xi32>
    %v915 = arith.xori %v912, %acc914 : i32
    %v916 = arith.addi %v915, %v912 : i32
    %v917 = arith.addi %v916, %v915 : i32
    affine.yield %v917 : i32
  }
  %v919 = memref.load %m907[%c1] : memref<16xi32>
  %v920 = arith.cmpi slt, %v919, %v913 : i32
  %v921 = scf.if %v920 -> i32 {
    %v922 = arith.addi %v919, %v913 : i32
    %v923 = arith.addi %v922, %v919 : i32
    scf.yield %v923 : i32
  } else {
    %v924 = arith.addi %v913, %v919 : i32
    %v925 = arith.addi %v924, %v913 : i32
    scf.yield %v925 : i32
  }
  %v927 = vector.load %m907[%c1] : memref<16xi32>, vector<4xi32>
  %v928 = vector.broadcast %v921 : i32 to vector<4xi32>
  %v929 = arith.muli %v927, %v928 : vector<4xi32>
  %v930 = arith.xori %v929, %v927 : vector<4xi32>
  %v931 = vector.reduction <add>, %v930 : vector<4xi32> into i32
  %m934 = memref.alloc() : memref<16xi32>
  scf.for %i932 = %c0 to %c16 step %c1 {
    %v933 = memref.load %m907[%i932] : memref<16xi32>
    %v935 = arith.subi %v933, %v931 : i32
    %v936 = arith.xori %v935, %v933 : i32
    %v937 = arith.addi %v936, %v935 : i32
    memref.store %v937, %m934[%i932] : memref<16xi32>
  }
  %v940 = affine.for %i938 = 0 to 16 iter_args(%acc941 = %v931) -> i32 {
    %v939 = affine.load %m934[%i938] : memref<16xi32>
    %v942 = arith.muli %v939, %acc941 : i32
    %v943 = arith.subi %v942, %v939 : i32
    %v944 = arith.muli %v943, %v942 : i32
    affine.yield %v944 : i32
  }
  %v946 = memref.load %m934[%c1] : memref<16xi32>
  %v947 = arith.cmpi slt, %v946, %v940 : i32
  %v948 = scf.if %v947 -> i32 {
    %v949 = arith.xori %v946, %v940 : i32
    %v950 = arith.muli %v949, %v946 : i32
    scf.yield %v950 : i32
  } else {
    %v951 = arith.xori %v940, %v946 : i32
    %v952 = arith.xori %v951, %v940 : i32
    scf.yield %v952 : i32
  }
  %v954 = vector.load %m934[%c1] : memref<16xi32>, vector<4xi32>
  %v955 = vector.broadcast %v948 : i32 to vector<4xi32>
  %v956 = arith.addi %v954, %v955 : vector<4xi32>
  %v957 = arith.muli %v956, %v954 : vector<4xi32>
  %v958 = vector.reduction <add>, %v957 : vector<4xi32> into i32
  vector.print %v958 : i32
  return
}
