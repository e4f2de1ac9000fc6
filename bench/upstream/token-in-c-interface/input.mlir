func.func @first() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %seed = arith.constant 11 : i32
  %buf = memref.alloc() : memref<16xi32>
  affine.for %k = 0 to 16 {
    %kk = arith.index_cast %k : index to i32
    affine.store %kk, %buf[%k] : memref<16xi32>
  }
  %m437 = memref.alloc() : memref<16xi32>
  scf.for %i435 = %c0 to %c16 step %c1 {
    %v436 = memref.load %buf[%i435] : memref<16xi32>
    %v438 = arith.muli %v436, %seed : i32
    %v439 = arith.xori %v438, %v436 : i32
    %v440 = arith.xori %v439, %v438 : i32
    memref.store %v440, %m437[%i435] : memref<16xi32>
  }
  %v443 = affine.for %i441 = 0 to 16 iter_args(%acc444 = %seed) -> i32 {
    %v442 = affine.load %m437[%i441] : memref<16xi32>
    %v445 = arith.subi %v442, %acc444 : i32
    %v446 = arith.subi %v445, %v442 : i32
    %v447 = arith.addi %v446, %v445 : i32
    affine.yield %v447 : i32
  }
  %v449 = memref.load %m437[%c1] : memref<16xi32>
  %v450 = arith.cmpi slt, %v449, %v443 : i32
  %v451 = scf.if %v450 -> i32 {
    %v452 = arith.addi %v449, %v443 : i32
    %v453 = arith.muli %v452, %v449 : i32
    scf.yield %v453 : i32
  } else {
    %v454 = arith.xori %v443, %v449 : i32
    %v455 = arith.xori %v454, %v443 : i32
    scf.yield %v455 : i32
  }
  %v457 = vector.load %m437[%c1] : memref<16xi32>, vector<4xi32>
  %v458 = vector.broadcast %v451 : i32 to vector<4xi32>
  %v459 = arith.xori %v457, %v458 : vector<4xi32>
  %v460 = arith.xori %v459, %v457 : vector<4xi32>
  %v461 = vector.reduction <add>, %v460 : vector<4xi32> into i32
  %m464 = memref.alloc() : memref<16xi32>
  scf.for %i462 = %c0 to %c16 step %c1 {
    %v463 = memref.load %m437[%i462] : memref<16xi32>
    %v465 = arith.addi %v463, %v461 : i32
    %v466 = arith.subi %v465, %v463 : i32
    %v467 = arith.xori %v466, %v465 : i32
    memref.store %v467, %m464[%i462] : memref<16xi32>
  }
  %v470 = affine.for %i468 = 0 to 16 iter_args(%acc471 = %v461) -> i32 {
    %v469 = affine.load %m464[%i468] : memref<16xi32>
    %v472 = arith.xori %v469, %acc471 : i32
    %v473 = arith.muli %v472, %v469 : i32
    %v474 = arith.addi %v473, %v472 : i32
    affine.yield %v474 : i32
  }
  %v476 = memref.load %m464[%c1] : memref<16xi32>
  %v477 = arith.cmpi slt, %v476, %v470 : i32
  %v478 = scf.if %v477 -> i32 {
    %v479 = arith.addi %v476, %v470 : i32
    %v480 = arith.xori %v479, %v476 : i32
    scf.yield %v480 : i32
  } else {
    %v481 = arith.subi %v470, %v476 : i32
    %v482 = arith.addi %v481, %v470 : i32
    scf.yield %v482 : i32
  }
  %v484 = vector.load %m464[%c1] : memref<16xi32>, vector<4xi32>
  %v485 = vector.broadcast %v478 : i32 to vector<4xi32>
  %v486 = arith.muli %v484, %v485 : vector<4xi32>
  %v487 = arith.addi %v486, %v484 : vector<4xi32>
  %v488 = vector.reduction <add>, %v487 : vector<4xi32> into i32
  return %v488 : i32
}
func.func @entry(%n: i32, %token: !async.token, %out: memref<16xi32>) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %seed = arith.constant 11 : i32
  %buf = memref.alloc() : memref<16xi32>
  affine.for %k = 0 to 16 {
    %kk = arith.index_cast %k : index to i32
    affine.store %kk, %buf[%k] : memref<16xi32>
  }
  %m383 = memref.alloc() : memref<16xi32>
  scf.for %i381 = %c0 to %c16 step %c1 {
    %v382 = memref.load %buf[%i381] : memref<16xi32>
    %v384 = arith.addi %v382, %seed : i32
    %v385 = arith.xori %v384, %v382 : i32
    %v386 = arith.xori %v385, %v384 : i32
    memref.store %v386, %m383[%i381] : memref<16xi32>
  }
  %v389 = affine.for %i387 = 0 to 16 iter_args(%acc390 = %seed) -> i32 {
    %v388 = affine.load %m383[%i387] : memref<16xi32>
    %v391 = arith.subi %v388, %acc390 : i32
    %v392 = arith.xori %v391, %v388 : i32
    %v393 = arith.muli %v392, %v391 : i32
    affine.yield %v393 : i32
  }
  %v395 = memref.load %m383[%c1] : memref<16xi32>
  %v396 = arith.cmpi slt, %v395, %v389 : i32
  %v397 = scf.if %v396 -> i32 {
    %v398 = arith.subi %v395, %v389 : i32
    %v399 = arith.addi %v398, %v395 : i32
    scf.yield %v399 : i32
  } else {
    %v400 = arith.addi %v389, %v395 : i32
    %v401 = arith.subi %v400, %v389 : i32
    scf.yield %v401 : i32
  }
  %v403 = vector.load %m383[%c1] : memref<16xi32>, vector<4xi32>
  %v404 = vector.broadcast %v397 : i32 to vector<4xi32>
  %v405 = arith.muli %v403, %v404 : vector<4xi32>
  %v406 = arith.xori %v405, %v403 : vector<4xi32>
  %v407 = vector.reduction <add>, %v406 : vector<4xi32> into i32
  %m410 = memref.alloc() : memref<16xi32>
  scf.for %i408 = %c0 to %c16 step %c1 {
    %v409 = memref.load %m383[%i408] : memref<16xi32>
    %v411 = arith.addi %v409, %v407 : i32
    %v412 = arith.muli %v411, %v409 : i32
    %v413 = arith.subi %v412, %v411 : i32
    memref.store %v413, %m410[%i408] : memref<16xi32>
  }
  %v416 = affine.for %i414 = 0 to 16 iter_args(%acc417 = %v407) -> i32 {
    %v415 = affine.load %m410[%i414] : memref<16xi32>
    %v418 = arith.addi %v415, %acc417 : i32
    %v419 = arith.subi %v418, %v415 : i32
    %v420 = arith.xori %v419, %v418 : i32
    affine.yield %v420 : i32
  }
  %v422 = memref.load %m410[%c1] : memref<16xi32>
  %v423 = arith.cmpi slt, %v422, %v416 : i32
  %v424 = scf.if %v423 -> i32 {
    %v425 = arith.muli %v422, %v416 : i32
    %v426 = arith.subi %v425, %v422 : i32
    scf.yield %v426 : i32
  } else {
    %v427 = arith.addi %v416, %v422 : i32
    %v428 = arith.muli %v427, %v416 : i32
    scf.yield %v428 : i32
  }
  %v430 = vector.load %m410[%c1] : memref<16xi32>, vector<4xi32>
  %v431 = vector.broadcast %v424 : i32 to vector<4xi32>
  %v432 = arith.subi %v430, %v431 : vector<4xi32>
  %v433 = arith.xori %v432, %v430 : vector<4xi32>
  %v434 = vector.reduction <add>, %v433 : vector<4xi32> into i32
  memref.store %v434, %out[%c0] : memref<16xi32>
  return
}
func.func @last() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %seed = arith.constant 11 : i32
  %buf = memref.alloc() : memref<16xi32>
  affine.for %k = 0 to 16 {
    %kk = arith.index_cast %k : index to i32
    affine.store %kk, %buf[%k] : memref<16xi32>
  }
  %m491 = memref.alloc() : memref<16xi32>
  scf.for %i489 = %c0 to %c16 step %c1 {
    %v490 = memref.load %buf[%i489] : memref<16xi32>
    %v492 = arith.subi %v490, %seed : i32
    %v493 = arith.subi %v492, %v490 : i32
    %v494 = arith.subi %v493, %v492 : i32
    memref.store %v494, %m491[%i489] : memref<16xi32>
  }
  %v497 = affine.for %i495 = 0 to 16 iter_args(%acc498 = %seed) -> i32 {
    %v496 = affine.load %m491[%i495] : memref<16xi32>
    %v499 = arith.subi %v496, %acc498 : i32
    %v500 = arith.subi %v499, %v496 : i32
    %v501 = arith.subi %v500, %v499 : i32
    affine.yield %v501 : i32
  }
  %v503 = memref.load %m491[%c1] : memref<16xi32>
  %v504 = arith.cmpi slt, %v503, %v497 : i32
  %v505 = scf.if %v504 -> i32 {
    %v506 = arith.muli %v503, %v497 : i32
    %v507 = arith.xori %v506, %v503 : i32
    scf.yield %v507 : i32
  } else {
    %v508 = arith.subi %v497, %v503 : i32
    %v509 = arith.addi %v508, %v497 : i32
    scf.yield %v509 : i32
  }
  %v511 = vector.load %m491[%c1] : memref<16xi32>, vector<4xi32>
  %v512 = vector.broadcast %v505 : i32 to vector<4xi32>
  %v513 = arith.xori %v511, %v512 : vector<4xi32>
  %v514 = arith.addi %v513, %v511 : vector<4xi32>
  %v515 = vector.reduction <add>, %v514 : vector<4xi32> into i32
  %m518 = memref.alloc() : memref<16xi32>
  scf.for %i516 = %c0 to %c16 step %c1 {
    %v517 = memref.load %m491[%i516] : memref<16xi32>
    %v519 = arith.subi %v517, %v515 : i32
    %v520 = arith.xori %v519, %v517 : i32
    %v521 = arith.subi %v520, %v519 : i32
    memref.store %v521, %m518[%i516] : memref<16xi32>
  }
  %v524 = affine.for %i522 = 0 to 16 iter_args(%acc525 = %v515) -> i32 {
    %v523 = affine.load %m518[%i522] : memref<16xi32>
    %v526 = arith.xori %v523, %acc525 : i32
    %v527 = arith.muli %v526, %v523 : i32
    %v528 = arith.muli %v527, %v526 : i32
    affine.yield %v528 : i32
  }
  %v530 = memref.load %m518[%c1] : memref<16xi32>
  %v531 = arith.cmpi slt, %v530, %v524 : i32
  %v532 = scf.if %v531 -> i32 {
    %v533 = arith.subi %v530, %v524 : i32
    %v534 = arith.subi %v533, %v530 : i32
    scf.yield %v534 : i32
  } else {
    %v535 = arith.xori %v524, %v530 : i32
    %v536 = arith.muli %v535, %v524 : i32
    scf.yield %v536 : i32
  }
  %v538 = vector.load %m518[%c1] : memref<16xi32>, vector<4xi32>
  %v539 = vector.broadcast %v532 : i32 to vector<4xi32>
  %v540 = arith.subi %v538, %v539 : vector<4xi32>
  %v541 = arith.addi %v540, %v538 : vector<4xi32>
  %v542 = vector.reduction <add>, %v541 : vector<4xi32> into i32
  return %v542 : i32
}
