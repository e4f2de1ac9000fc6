spirv.module Logical GLSL450 {
  spirv.func @helper(%a: i32, %b: i32) -> i32 "None" {
    %v257 = spirv.ISub %a, %b : i32
    %v258 = spirv.IAdd %v257, %a : i32
    %v259 = spirv.ISub %v258, %v257 : i32
    %v260 = spirv.IAdd %v259, %v258 : i32
    %v261 = spirv.ISub %v260, %v259 : i32
    %v262 = spirv.ISub %v261, %v260 : i32
    %v263 = spirv.ISub %v262, %v261 : i32
    %v264 = spirv.BitwiseXor %v263, %v262 : i32
    %v265 = spirv.ISub %v264, %v263 : i32
    %v266 = spirv.ISub %v265, %v264 : i32
    %v267 = spirv.ISub %v266, %v265 : i32
    %v268 = spirv.IMul %v267, %v266 : i32
    %v269 = spirv.IAdd %v268, %v267 : i32
    %v270 = spirv.BitwiseXor %v269, %v268 : i32
    %v271 = spirv.ISub %v270, %v269 : i32
    %v272 = spirv.ISub %v271, %v270 : i32
    %v273 = spirv.ISub %v272, %v271 : i32
    %v274 = spirv.BitwiseXor %v273, %v272 : i32
    %v275 = spirv.ISub %v274, %v273 : i32
    %v276 = spirv.ISub %v275, %v274 : i32
    %v277 = spirv.ISub %v276, %v275 : i32
    %v278 = spirv.ISub %v277, %v276 : i32
    %v279 = spirv.ISub %v278, %v277 : i32
    %v280 = spirv.BitwiseXor %v279, %v278 : i32
    %v281 = spirv.ISub %v280, %v279 : i32
    %v290 = spirv.BitwiseXor %v281, %v281 : i32
    %v291 = spirv.ISub %v290, %v281 : i32
    %v292 = spirv.IAdd %v291, %v290 : i32
    %v293 = spirv.BitwiseXor %v292, %v291 : i32
    %v294 = spirv.IMul %v293, %v292 : i32
    %v295 = spirv.BitwiseXor %v294, %v293 : i32
    %v296 = spirv.ISub %v295, %v294 : i32
    %v297 = spirv.ISub %v296, %v295 : i32
    %v298 = spirv.IAdd %v297, %v296 : i32
    %v299 = spirv.IMul %v298, %v297 : i32
    %v300 = spirv.IMul %v299, %v298 : i32
    %v301 = spirv.BitwiseXor %v300, %v299 : i32
    %v302 = spirv.IMul %v301, %v300 : i32
    %v303 = spirv.IMul %v302, %v301 : i32
    %v304 = spirv.IMul %v303, %v302 : i32
    %v305 = spirv.IAdd %v304, %v303 : i32
    %v306 = spirv.BitwiseXor %v305, %v304 : i32
    %v307 = spirv.IMul %v306, %v305 : i32
    %v308 = spirv.IMul %v307, %v306 : i32
    %v309 = spirv.IAdd %v308, %v307 : i32
    %v310 = spirv.IMul %v309, %v308 : i32
    %v311 = spirv.IAdd %v310, %v309 : i32
    %v312 = spirv.ISub %v311, %v310 : i32
    %v313 = spirv.IMul %v312, %v311 : i32
    %v314 = spirv.BitwiseXor %v313, %v312 : i32
    spirv.ReturnValue %v314 : i32
  }
}
func.func @shader(%a: i32, %b: i32) -> i32 {
  %v315 = spirv.IMul %a, %b : i32
  %v316 = spirv.IAdd %v315, %a : i32
  %v317 = spirv.BitwiseXor %v316, %v315 : i32
  %v318 = spirv.BitwiseXor %v317, %v316 : i32
  %v319 = spirv.ISub %v318, %v317 : i32
  %v320 = spirv.BitwiseXor %v319, %v318 : i32
  %v321 = spirv.IAdd %v320, %v319 : i32
  %v322 = spirv.IMul %v321, %v320 : i32
  %v323 = spirv.IMul %v322, %v321 : i32
  %v324 = spirv.ISub %v323, %v322 : i32
  %v325 = spirv.IAdd %v324, %v323 : i32
  %v326 = spirv.ISub %v325, %v324 : i32
  %v327 = spirv.BitwiseXor %v326, %v325 : i32
  %v328 = spirv.ISub %v327, %v326 : i32
  %v329 = spirv.BitwiseXor %v328, %v327 : i32
  %v330 = spirv.IAdd %v329, %v328 : i32
  %v331 = spirv.ISub %v330, %v329 : i32
  %v332 = spirv.IAdd %v331, %v330 : i32
  %v333 = spirv.ISub %v332, %v331 : i32
  %v334 = spirv.IAdd %v333, %v332 : i32
  %v335 = spirv.ISub %v334, %v333 : i32
  %v336 = spirv.ISub %v335, %v334 : i32
  %v337 = spirv.ISub %v336, %v335 : i32
  %v338 = spirv.ISub %v337, %v336 : i32
  %v339 = spirv.IMul %v338, %v337 : i32
  %var = spirv.Variable : !spirv.ptr<i32, Function>
  spirv.Store "Function" %var, %v339 : i32
  spirv.mlir.loop {
    spirv.Branch ^head(%v339 : i32)
    ^head(%i: i32):
    %go = spirv.SLessThan %i, %b : i32
    spirv.BranchConditional %go, ^body, ^merge
    ^body:
    %v340 = spirv.BitwiseXor %i, %v339 : i32
    %v341 = spirv.BitwiseXor %v340, %i : i32
    %v342 = spirv.ISub %v341, %v340 : i32
    %v343 = spirv.BitwiseXor %v342, %v341 : i32
    %v344 = spirv.IMul %v343, %v342 : i32
    %v345 = spirv.IMul %v344, %v343 : i32
    %v346 = spirv.BitwiseXor %v345, %v344 : i32
    %v347 = spirv.BitwiseXor %v346, %v345 : i32
    spirv.Store "Function" %var, %v347 : i32
    spirv.Branch ^next
    ^next:
    spirv.Branch ^head(%v347 : i32)
    ^merge:
    spirv.mlir.merge
  }
  %got = spirv.Load "Function" %var : i32
  %v348 = spirv.IMul %got, %v339 : i32
  %v349 = spirv.IMul %v348, %got : i32
  %v350 = spirv.IAdd %v349, %v348 : i32
  %v351 = spirv.ISub %v350, %v349 : i32
  %v352 = spirv.IAdd %v351, %v350 : i32
  %v353 = spirv.BitwiseXor %v352, %v351 : i32
  %v354 = spirv.IAdd %v353, %v352 : i32
  %v355 = spirv.ISub %v354, %v353 : i32
  %v356 = spirv.IMul %v355, %v354 : i32
  %v357 = spirv.ISub %v356, %v355 : i32
  %v358 = spirv.BitwiseXor %v357, %v356 : i32
  %v359 = spirv.BitwiseXor %v358, %v357 : i32
  %v360 = spirv.BitwiseXor %v359, %v358 : i32
  %v361 = spirv.IMul %v360, %v359 : i32
  %v362 = spirv.BitwiseXor %v361, %v360 : i32
  %v363 = spirv.ISub %v362, %v361 : i32
  %v364 = spirv.BitwiseXor %v363, %v362 : i32
  %v365 = spirv.BitwiseXor %v364, %v363 : i32
  %v366 = spirv.BitwiseXor %v365, %v364 : i32
  %v367 = spirv.IMul %v366, %v365 : i32
  %v368 = spirv.ISub %v367, %v366 : i32
  %v369 = spirv.ISub %v368, %v367 : i32
  %v370 = spirv.BitwiseXor %v369, %v368 : i32
  %v371 = spirv.ISub %v370, %v369 : i32
  %v372 = spirv.BitwiseXor %v371, %v370 : i32
  return %v372 : i32
}
