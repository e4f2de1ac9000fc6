// RUN: mlir-opt %s -split-input-file -convert-arith-to-spirv | FileCheck %s

// CHECK-LABEL: @case0
func.func @case0(%a: i32, %b: i32, %t: tensor<4xi16>, %i: index) -> i32 {
  %v543 = arith.addi %a, %b : i32
  %v544 = arith.muli %v543, %a : i32
  %v545 = arith.xori %v544, %v543 : i32
  %v546 = arith.addi %v545, %v544 : i32
  %v547 = arith.addi %v546, %v545 : i32
  %v548 = arith.addi %v547, %v546 : i32
  %v549 = arith.xori %v548, %v547 : i32
  %v550 = arith.subi %v549, %v548 : i32
  %v551 = arith.addi %v550, %v549 : i32
  %v552 = arith.subi %v551, %v550 : i32
  %v553 = arith.subi %v552, %v551 : i32
  %v554 = arith.addi %v553, %v552 : i32
  %v555 = arith.addi %v554, %v553 : i32
  %v556 = arith.addi %v555, %v554 : i32
  %v557 = arith.muli %v556, %v555 : i32
  %v558 = arith.addi %v557, %v556 : i32
  %v559 = arith.muli %v558, %v557 : i32
  %v560 = arith.xori %v559, %v558 : i32
  %v561 = arith.subi %v560, %v559 : i32
  %v562 = arith.muli %v561, %v560 : i32
  %v563 = arith.muli %v562, %v561 : i32
  %v564 = arith.muli %v563, %v562 : i32
  %v565 = arith.subi %v564, %v563 : i32
  %v566 = arith.muli %v565, %v564 : i32
  %v567 = arith.addi %v566, %v565 : i32
  %v568 = arith.muli %v567, %v566 : i32
  %v569 = arith.addi %v568, %v567 : i32
  %v570 = arith.addi %v569, %v568 : i32
  %v571 = arith.subi %v570, %v569 : i32
  %v572 = arith.addi %v571, %v570 : i32
  %v573 = arith.xori %v572, %v572 : i32
  %v574 = arith.addi %v573, %v572 : i32
  %v575 = arith.addi %v574, %v573 : i32
  %v576 = arith.subi %v575, %v574 : i32
  %v577 = arith.muli %v576, %v575 : i32
  %v578 = arith.addi %v577, %v576 : i32
  %v579 = arith.subi %v578, %v577 : i32
  %v580 = arith.addi %v579, %v578 : i32
  %v581 = arith.xori %v580, %v579 : i32
  %v582 = arith.subi %v581, %v580 : i32
  %v583 = arith.subi %v582, %v581 : i32
  %v584 = arith.xori %v583, %v582 : i32
  %v585 = arith.xori %v584, %v583 : i32
  %v586 = arith.addi %v585, %v584 : i32
  %v587 = arith.muli %v586, %v585 : i32
  %v588 = arith.xori %v587, %v586 : i32
  %v589 = arith.muli %v588, %v587 : i32
  %v590 = arith.xori %v589, %v588 : i32
  %v591 = arith.muli %v590, %v589 : i32
  %v592 = arith.xori %v591, %v590 : i32
  return %v592 : i32
}

// -----

// CHECK-LABEL: @case1
func.func @case1(%a: i32, %b: i32, %t: tensor<4xi16>, %i: index) -> i32 {
  %v593 = arith.addi %a, %b : i32
  %v594 = arith.muli %v593, %a : i32
  %v595 = arith.xori %v594, %v593 : i32
  %v596 = arith.xori %v595, %v594 : i32
  %v597 = arith.muli %v596, %v595 : i32
  %v598 = arith.muli %v597, %v596 : i32
  %v599 = arith.xori %v598, %v597 : i32
  %v600 = arith.subi %v599, %v598 : i32
  %v601 = arith.subi %v600, %v599 : i32
  %v602 = arith.muli %v601, %v600 : i32
  %v603 = arith.muli %v602, %v601 : i32
  %v604 = arith.addi %v603, %v602 : i32
  %v605 = arith.xori %v604, %v603 : i32
  %v606 = arith.addi %v605, %v604 : i32
  %v607 = arith.addi %v606, %v605 : i32
  %v608 = arith.addi %v607, %v606 : i32
  %v609 = arith.addi %v608, %v607 : i32
  %v610 = arith.subi %v609, %v608 : i32
  %v611 = arith.muli %v610, %v609 : i32
  %v612 = arith.subi %v611, %v610 : i32
  %v613 = arith.subi %v612, %v611 : i32
  %v614 = arith.subi %v613, %v612 : i32
  %v615 = arith.xori %v614, %v613 : i32
  %v616 = arith.addi %v615, %v614 : i32
  %v617 = arith.addi %v616, %v615 : i32
  %v618 = arith.subi %v617, %v616 : i32
  %v619 = arith.addi %v618, %v617 : i32
  %v620 = arith.muli %v619, %v618 : i32
  %v621 = arith.subi %v620, %v619 : i32
  %v622 = arith.muli %v621, %v620 : i32
  %v623 = arith.addi %v622, %v622 : i32
  %v624 = arith.addi %v623, %v622 : i32
  %v625 = arith.subi %v624, %v623 : i32
  %v626 = arith.muli %v625, %v624 : i32
  %v627 = arith.muli %v626, %v625 : i32
  %v628 = arith.subi %v627, %v626 : i32
  %v629 = arith.xori %v628, %v627 : i32
  %v630 = arith.muli %v629, %v628 : i32
  %v631 = arith.xori %v630, %v629 : i32
  %v632 = arith.xori %v631, %v630 : i32
  %v633 = arith.xori %v632, %v631 : i32
  %v634 = arith.subi %v633, %v632 : i32
  %v635 = arith.subi %v634, %v633 : i32
  %v636 = arith.muli %v635, %v634 : i32
  %v637 = arith.xori %v636, %v635 : i32
  %v638 = arith.xori %v637, %v636 : i32
  %v639 = arith.subi %v638, %v637 : i32
  %v640 = arith.xori %v639, %v638 : i32
  %v641 = arith.addi %v640, %v639 : i32
  %v642 = arith.muli %v641, %v640 : i32
  return %v642 : i32
}

// -----

// CHECK-LABEL: @case2
func.func @case2(%a: i32, %b: i32, %t: tensor<4xi16>, %i: index) -> i32 {
  %v643 = arith.muli %a, %b : i32
  %v644 = arith.subi %v643, %a : i32
  %v645 = arith.addi %v644, %v643 : i32
  %v646 = arith.addi %v645, %v644 : i32
  %v647 = arith.addi %v646, %v645 : i32
  %v648 = arith.addi %v647, %v646 : i32
  %v649 = arith.muli %v648, %v647 : i32
  %v650 = arith.muli %v649, %v648 : i32
  %v651 = arith.muli %v650, %v649 : i32
  %v652 = arith.addi %v651, %v650 : i32
  %v653 = arith.subi %v652, %v651 : i32
  %v654 = arith.subi %v653, %v652 : i32
  %v655 = arith.xori %v654, %v653 : i32
  %v656 = arith.addi %v655, %v654 : i32
  %v657 = arith.subi %v656, %v655 : i32
  %v658 = arith.subi %v657, %v656 : i32
  %v659 = arith.xori %v658, %v657 : i32
  %v660 = arith.subi %v659, %v658 : i32
  %v661 = arith.xori %v660, %v659 : i32
  %v662 = arith.subi %v661, %v660 : i32
  %v663 = arith.subi %v662, %v661 : i32
  %v664 = arith.addi %v663, %v662 : i32
  %v665 = arith.muli %v664, %v663 : i32
  %v666 = arith.muli %v665, %v664 : i32
  %v667 = arith.muli %v666, %v665 : i32
  %v668 = arith.addi %v667, %v666 : i32
  %v669 = arith.xori %v668, %v667 : i32
  %v670 = arith.subi %v669, %v668 : i32
  %v671 = arith.subi %v670, %v669 : i32
  %v672 = arith.muli %v671, %v670 : i32
  %wide = arith.extui %t : tensor<4xi16> to tensor<4xi32>
  %e = tensor.extract %wide[%i] : tensor<4xi32>
  %v673 = arith.xori %e, %v672 : i32
  %v674 = arith.addi %v673, %e : i32
  %v675 = arith.xori %v674, %v673 : i32
  %v676 = arith.muli %v675, %v674 : i32
  %v677 = arith.xori %v676, %v675 : i32
  %v678 = arith.muli %v677, %v676 : i32
  %v679 = arith.addi %v678, %v677 : i32
  %v680 = arith.subi %v679, %v678 : i32
  %v681 = arith.addi %v680, %v679 : i32
  %v682 = arith.xori %v681, %v680 : i32
  %v683 = arith.xori %v682, %v681 : i32
  %v684 = arith.xori %v683, %v682 : i32
  %v685 = arith.addi %v684, %v683 : i32
  %v686 = arith.addi %v685, %v684 : i32
  %v687 = arith.subi %v686, %v685 : i32
  %v688 = arith.subi %v687, %v686 : i32
  %v689 = arith.muli %v688, %v687 : i32
  %v690 = arith.addi %v689, %v688 : i32
  %v691 = arith.xori %v690, %v689 : i32
  %v692 = arith.xori %v691, %v690 : i32
  return %v692 : i32
}

// -----

// CHECK-LABEL: @case3
func.func @case3(%a: i32, %b: i32, %t: tensor<4xi16>, %i: index) -> i32 {
  %v693 = arith.subi %a, %b : i32
  %v694 = arith.muli %v693, %a : i32
  %v695 = arith.muli %v694, %v693 : i32
  %v696 = arith.addi %v695, %v694 : i32
  %v697 = arith.muli %v696, %v695 : i32
  %v698 = arith.addi %v697, %v696 : i32
  %v699 = arith.muli %v698, %v697 : i32
  %v700 = arith.addi %v699, %v698 : i32
  %v701 = arith.subi %v700, %v699 : i32
  %v702 = arith.xori %v701, %v700 : i32
  %v703 = arith.xori %v702, %v701 : i32
  %v704 = arith.muli %v703, %v702 : i32
  %v705 = arith.subi %v704, %v703 : i32
  %v706 = arith.xori %v705, %v704 : i32
  %v707 = arith.xori %v706, %v705 : i32
  %v708 = arith.addi %v707, %v706 : i32
  %v709 = arith.subi %v708, %v707 : i32
  %v710 = arith.muli %v709, %v708 : i32
  %v711 = arith.muli %v710, %v709 : i32
  %v712 = arith.muli %v711, %v710 : i32
  %v713 = arith.muli %v712, %v711 : i32
  %v714 = arith.addi %v713, %v712 : i32
  %v715 = arith.subi %v714, %v713 : i32
  %v716 = arith.xori %v715, %v714 : i32
  %v717 = arith.addi %v716, %v715 : i32
  %v718 = arith.subi %v717, %v716 : i32
  %v719 = arith.addi %v718, %v717 : i32
  %v720 = arith.subi %v719, %v718 : i32
  %v721 = arith.subi %v720, %v719 : i32
  %v722 = arith.muli %v721, %v720 : i32
  %v723 = arith.addi %v722, %v722 : i32
  %v724 = arith.addi %v723, %v722 : i32
  %v725 = arith.xori %v724, %v723 : i32
  %v726 = arith.addi %v725, %v724 : i32
  %v727 = arith.addi %v726, %v725 : i32
  %v728 = arith.muli %v727, %v726 : i32
  %v729 = arith.subi %v728, %v727 : i32
  %v730 = arith.addi %v729, %v728 : i32
  %v731 = arith.subi %v730, %v729 : i32
  %v732 = arith.addi %v731, %v730 : i32
  %v733 = arith.muli %v732, %v731 : i32
  %v734 = arith.addi %v733, %v732 : i32
  %v735 = arith.subi %v734, %v733 : i32
  %v736 = arith.subi %v735, %v734 : i32
  %v737 = arith.addi %v736, %v735 : i32
  %v738 = arith.addi %v737, %v736 : i32
  %v739 = arith.xori %v738, %v737 : i32
  %v740 = arith.subi %v739, %v738 : i32
  %v741 = arith.subi %v740, %v739 : i32
  %v742 = arith.xori %v741, %v740 : i32
  return %v742 : i32
}
