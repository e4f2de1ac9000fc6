func.func @fine(%a: i32) -> i32 {
  cf.br ^b0(%a : i32)
  ^b0(%x0: i32):
  %v163 = arith.addi %x0, %a : i32
  %v164 = arith.muli %v163, %x0 : i32
  %v165 = arith.muli %v164, %v163 : i32
  %v168 = arith.cmpi slt, %v165, %a : i32
  cf.cond_br %v168, ^side0, ^b1(%v165 : i32)
  ^side0:
  %v166 = arith.addi %v165, %x0 : i32
  %v167 = arith.muli %v166, %v165 : i32
  cf.br ^b0(%v167 : i32)
  ^b1(%x1: i32):
  %v169 = arith.subi %x1, %a : i32
  %v170 = arith.xori %v169, %x1 : i32
  %v171 = arith.xori %v170, %v169 : i32
  %v174 = arith.cmpi slt, %v171, %a : i32
  cf.cond_br %v174, ^side1, ^b2(%v171 : i32)
  ^side1:
  %v172 = arith.xori %v171, %x1 : i32
  %v173 = arith.subi %v172, %v171 : i32
  cf.br ^b2(%v173 : i32)
  ^b2(%x2: i32):
  %v175 = arith.addi %x2, %a : i32
  %v176 = arith.xori %v175, %x2 : i32
  %v177 = arith.xori %v176, %v175 : i32
  %v180 = arith.cmpi slt, %v177, %a : i32
  cf.cond_br %v180, ^side2, ^b3(%v177 : i32)
  ^side2:
  %v178 = arith.addi %v177, %x2 : i32
  %v179 = arith.subi %v178, %v177 : i32
  cf.br ^b3(%v179 : i32)
  ^b3(%x3: i32):
  %v181 = arith.addi %x3, %a : i32
  %v182 = arith.muli %v181, %x3 : i32
  %v183 = arith.xori %v182, %v181 : i32
  %v186 = arith.cmpi slt, %v183, %a : i32
  cf.cond_br %v186, ^side3, ^b4(%v183 : i32)
  ^side3:
  %v184 = arith.xori %v183, %x3 : i32
  %v185 = arith.muli %v184, %v183 : i32
  cf.br ^b3(%v185 : i32)
  ^b4(%x4: i32):
  %v187 = arith.xori %x4, %a : i32
  %v188 = arith.xori %v187, %x4 : i32
  %v189 = arith.addi %v188, %v187 : i32
  %v192 = arith.cmpi slt, %v189, %a : i32
  cf.cond_br %v192, ^side4, ^b5(%v189 : i32)
  ^side4:
  %v190 = arith.xori %v189, %x4 : i32
  %v191 = arith.xori %v190, %v189 : i32
  cf.br ^b5(%v191 : i32)
  ^b5(%x5: i32):
  %v193 = arith.xori %x5, %a : i32
  %v194 = arith.muli %v193, %x5 : i32
  %v195 = arith.addi %v194, %v193 : i32
  %v198 = arith.cmpi slt, %v195, %a : i32
  cf.cond_br %v198, ^side5, ^b6(%v195 : i32)
  ^side5:
  %v196 = arith.muli %v195, %x5 : i32
  %v197 = arith.xori %v196, %v195 : i32
  cf.br ^b6(%v197 : i32)
  ^b6(%last: i32):
  return %last : i32
}
func.func @graph(%a: i32) -> i32 {
  cf.br ^b0(%a : i32)
  ^b0(%x0: i32):
  %v199 = arith.subi %x0, %a : i32
  %v200 = arith.muli %v199, %x0 : i32
  %v201 = arith.addi %v200, %v199 : i32
  %v204 = arith.cmpi slt, %v201, %a : i32
  cf.cond_br %v204, ^side0, ^b1(%v201 : i32)
  ^side0:
  %v202 = arith.addi %v201, %x0 : i32
  %v203 = arith.subi %v202, %v201 : i32
  cf.br ^b0(%v203 : i32)
  ^b1(%x1: i32):
  %v205 = arith.addi %x1, %a : i32
  %v206 = arith.muli %v205, %x1 : i32
  %v207 = arith.xori %v206, %v205 : i32
  %v210 = arith.cmpi slt, %v207, %a : i32
  cf.cond_br %v210, ^side1, ^b2(%v207 : i32)
  ^side1:
  %v208 = arith.xori %v207, %x1 : i32
  %v209 = arith.subi %v208, %v207 : i32
  cf.br ^b2(%v209 : i32)
  ^b2(%x2: i32):
  %v211 = arith.subi %x2, %a : i32
  %v212 = arith.muli %v211, %x2 : i32
  %v213 = arith.addi %v212, %v211 : i32
  %v216 = arith.cmpi slt, %v213, %a : i32
  cf.cond_br %v216, ^side2, ^b3(%v213 : i32)
  ^side2:
  %v214 = arith.addi %v213, %x2 : i32
  %v215 = arith.subi %v214, %v213 : i32
  cf.br ^b3(%v215 : i32)
  ^b3(%x3: i32):
  %v217 = arith.xori %x3, %a : i32
  %v218 = arith.muli %v217, %x3 : i32
  %v219 = arith.muli %v218, %v217 : i32
  %v222 = arith.cmpi slt, %v219, %a : i32
  cf.cond_br %v222, ^side3, ^b4(%v219 : i32)
  ^side3:
  %v220 = arith.muli %v219, %x3 : i32
  %v221 = arith.subi %v220, %v219 : i32
  cf.br ^b3(%v221 : i32)
  ^b4(%x4: i32):
  %v223 = arith.addi %x4, %a : i32
  %v224 = arith.muli %v223, %x4 : i32
  %v225 = arith.subi %v224, %v223 : i32
  %v228 = arith.cmpi slt, %v225, %a : i32
  cf.cond_br %v228, ^side4, ^b5(%v225 : i32)
  ^side4:
  %v226 = arith.xori %v225, %x4 : i32
  %v227 = arith.muli %v226, %v225 : i32
  cf.br ^b5(%v227 : i32)
  ^b5(%x5: i32):
  %v229 = arith.addi %x5, %a : i32
  %v230 = arith.subi %v229, %x5 : i32
  %v231 = arith.xori %v230, %v229 : i32
  %v234 = arith.cmpi slt, %v231, %a : i32
  cf.cond_br %v234, ^side5, ^b6(%v231 : i32)
  ^side5:
  %v232 = arith.muli %v231, %x5 : i32
  %v233 = arith.subi %v232, %v231 : i32
  cf.br ^b6(%v233 : i32)
  ^b6(%x6: i32):
  %v235 = arith.muli %x6, %a : i32
  %v236 = arith.subi %v235, %x6 : i32
  %v237 = arith.subi %v236, %v235 : i32
  %v240 = arith.cmpi slt, %v237, %a : i32
  cf.cond_br %v240, ^side6, ^b7(%v237 : i32)
  ^side6:
  %v238 = arith.xori %v237, %x6 : i32
  %v239 = arith.subi %v238, %v237 : i32
  cf.br ^b6(%v239 : i32)
  ^b7(%x7: i32):
  %v241 = arith.xori %x7, %a : i32
  %v242 = arith.xori %v241, %x7 : i32
  %v243 = arith.subi %v242, %v241 : i32
  %v246 = arith.cmpi slt, %v243, %a : i32
  cf.cond_br %v246, ^side7, ^b8(%v243 : i32)
  ^side7:
  %v244 = arith.subi %v243, %x7 : i32
  %v245 = arith.muli %v244, %v243 : i32
  cf.br ^b8(%v245 : i32)
  ^b8(%x8: i32):
  %v247 = arith.addi %x8, %a : i32
  %v248 = arith.subi %v247, %x8 : i32
  %v249 = arith.muli %v248, %v247 : i32
  %v252 = arith.cmpi slt, %v249, %a : i32
  cf.cond_br %v252, ^side8, ^b9(%v249 : i32)
  ^side8:
  %v250 = arith.subi %v249, %x8 : i32
  %v251 = arith.xori %v250, %v249 : i32
  cf.br ^b9(%v251 : i32)
  ^b9(%last: i32):
  return %last : i32
  ^spin(%y: i32):
  %v253 = arith.muli %y, %a : i32
  %v254 = arith.addi %v253, %y : i32
  %v255 = arith.subi %v254, %v253 : i32
  %v256 = arith.xori %v255, %v254 : i32
  %again = arith.cmpi eq, %v256, %a : i32
  cf.cond_br %again, ^out, ^spin(%v256 : i32)
  ^out:
  return %v256 : i32
}
