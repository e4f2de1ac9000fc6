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
  %m745 = memref.alloc() : memref<16xi32>
  scf.for %i743 = %c0 to %c16 step %c1 {
    %v744 = memref.load %buf[%i743] : memref<16xi32>
    %v746 = arith.addi %v744, %seed : i32
    %v747 = arith.addi %v746, %v744 : i32
    %v748 = arith.muli %v747, %v746 : i32
    memref.store %v748, %m745[%i743] : memref<16xi32>
  }
  %v751 = affine.for %i749 = 0 to 16 iter_args(%acc752 = %seed) -> i32 {
    %v750 = affine.load %m745[%i749] : memref<16xi32>
    %v753 = arith.muli %v750, %acc752 : i32
    %v754 = arith.subi %v753, %v750 : i32
    %v755 = arith.muli %v754, %v753 : i32
    affine.yield %v755 : i32
  }
  %v757 = memref.load %m745[%c1] : memref<16xi32>
  %v758 = arith.cmpi slt, %v757, %v751 : i32
  %v759 = scf.if %v758 -> i32 {
    %v760 = arith.muli %v757, %v751 : i32
    %v761 = arith.addi %v760, %v757 : i32
    scf.yield %v761 : i32
  } else {
    %v762 = arith.xori %v751, %v757 : i32
    %v763 = arith.addi %v762, %v751 : i32
    scf.yield %v763 : i32
  }
  %v765 = vector.load %m745[%c1] : memref<16xi32>, vector<4xi32>
  %v766 = vector.broadcast %v759 : i32 to vector<4xi32>
  %v767 = arith.addi %v765, %v766 : vector<4xi32>
  %v768 = arith.muli %v767, %v765 : vector<4xi32>
  %v769 = vector.reduction <add>, %v768 : vector<4xi32> into i32
  %m772 = memref.alloc() : memref<16xi32>
  scf.for %i770 = %c0 to %c16 step %c1 {
    %v771 = memref.load %m745[%i770] : memref<16xi32>
    %v773 = arith.addi %v771, %v769 : i32
    %v774 = arith.muli %v773, %v771 : i32
    %v775 = arith.addi %v774, %v773 : i32
    memref.store %v775, %m772[%i770] : memref<16xi32>
  }
  %v778 = affine.for %i776 = 0 to 16 iter_args(%acc779 = %v769) -> i32 {
    %v777 = affine.load %m772[%i776] : memref<16xi32>
    %v780 = arith.subi %v777, %acc779 : i32
    %v781 = arith.xori %v780, %v777 : i32
    %v782 = arith.subi %v781, %v780 : i32
    affine.yield %v782 : i32
  }
  %v784 = memref.load %m772[%c1] : memref<16xi32>
  %v785 = arith.cmpi slt, %v784, %v778 : i32
  %v786 = scf.if %v785 -> i32 {
    %v787 = arith.subi %v784, %v778 : i32
    %v788 = arith.subi %v787, %v784 : i32
    scf.yield %v788 : i32
  } else {
    %v789 = arith.muli %v778, %v784 : i32
    %v790 = arith.addi %v789, %v778 : i32
    scf.yield %v790 : i32
  }
  %v792 = vector.load %m772[%c1] : memref<16xi32>, vector<4xi32>
  %v793 = vector.broadcast %v786 : i32 to vector<4xi32>
  %v794 = arith.xori %v792, %v793 : vector<4xi32>
  %v795 = arith.subi %v794, %v792 : vector<4xi32>
  %v796 = vector.reduction <add>, %v795 : vector<4xi32> into i32
  affine.for %never = 0 to 0 {
    affine.store %seed, %m772[3] : memref<16xi32>
  }
  %probe = memref.load %m772[%c1] : memref<16xi32>
  %third = affine.load %m772[3] : memref<16xi32>
  %both = arith.addi %probe, %third : i32
  vector.print %both : i32
  %m799 = memref.alloc() : memref<16xi32>
  scf.for %i797 = %c0 to %c16 step %c1 {
    %v798 = memref.load %m772[%i797] : memref<16xi32>
    %v800 = arith.muli %v798, %both : i32
    %v801 = arith.addi %v800, %v798 : i32
    %v802 = arith.muli %v801, %v800 : i32
    memref.store %v802, %m799[%i797] : memref<16xi32>
  }
  %v805 = affine.for %i803 = 0 to 16 iter_args(%acc806 = %both) -> i32 {
    %v804 = affine.load %m799[%i803] : memref<16xi32>
    %v807 = arith.xori %v804, %acc806 : i32
    %v808 = arith.subi %v807, %v804 : i32
    %v809 = arith.addi %v808, %v807 : i32
    affine.yield %v809 : i32
  }
  %v811 = memref.load %m799[%c1] : memref<16xi32>
  %v812 = arith.cmpi slt, %v811, %v805 : i32
  %v813 = scf.if %v812 -> i32 {
    %v814 = arith.xori %v811, %v805 : i32
    %v815 = arith.subi %v814, %v811 : i32
    scf.yield %v815 : i32
  } else {
    %v816 = arith.xori %v805, %v811 : i32
    %v817 = arith.muli %v816, %v805 : i32
    scf.yield %v817 : i32
  }
  %v819 = vector.load %m799[%c1] : memref<16xi32>, vector<4xi32>
  %v820 = vector.broadcast %v813 : i32 to vector<4xi32>
  %v821 = arith.muli %v819, %v820 : vector<4xi32>
  %v822 = arith.addi %v821, %v819 : vector<4xi32>
  %v823 = vector.reduction <add>, %v822 : vector<4xi32> into i32
  %m826 = memref.alloc() : memref<16xi32>
  scf.for %i824 = %c0 to %c16 step %c1 {
    %v825 = memref.load %m799[%i824] : memref<16xi32>
    %v827 = arith.subi %v825, %v823 : i32
    %v828 = arith.muli %v827, %v825 : i32
    %v829 = arith.addi %v828, %v827 : i32
    memref.store %v829, %m826[%i824] : memref<16xi32>
  }
  %v832 = affine.for %i830 = 0 to 16 iter_args(%acc833 = %v823) -> i32 {
    %v831 = affine.load %m826[%i830] : memref<16xi32>
    %v834 = arith.subi %v831, %acc833 : i32
    %v835 = arith.muli %v834, %v831 : i32
    %v836 = arith.xori %v835, %v834 : i32
    affine.yield %v836 : i32
  }
  %v838 = memref.load %m826[%c1] : memref<16xi32>
  %v839 = arith.cmpi slt, %v838, %v832 : i32
  %v840 = scf.if %v839 -> i32 {
    %v841 = arith.addi %v838, %v832 : i32
    %v842 = arith.subi %v841, %v838 : i32
    scf.yield %v842 : i32
  } else {
    %v843 = arith.muli %v832, %v838 : i32
    %v844 = arith.addi %v843, %v832 : i32
    scf.yield %v844 : i32
  }
  %v846 = vector.load %m826[%c1] : memref<16xi32>, vector<4xi32>
  %v847 = vector.broadcast %v840 : i32 to vector<4xi32>
  %v848 = arith.muli %v846, %v847 : vector<4xi32>
  %v849 = arith.xori %v848, %v846 : vector<4xi32>
  %v850 = vector.reduction <add>, %v849 : vector<4xi32> into i32
  vector.print %v850 : i32
  return
}
