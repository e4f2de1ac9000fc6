func.func @main() {
  %seed = arith.constant 11 : i32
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
  vector.print %w#2 : i32
  return
}
