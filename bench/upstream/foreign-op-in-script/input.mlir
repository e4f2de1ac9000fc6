func.func @net(%x: tensor<32x32xf32>, %w: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %v373_0 = linalg.matmul {layer0} ins(%x, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v373 = linalg.exp ins(%v373_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v374_0 = linalg.matmul {layer1} ins(%v373, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v374 = linalg.exp ins(%v374_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v375_0 = linalg.matmul {layer2} ins(%v374, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v375 = linalg.exp ins(%v375_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v376_0 = linalg.matmul {layer3} ins(%v375, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v376 = linalg.exp ins(%v376_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v377_0 = linalg.matmul {layer4} ins(%v376, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v377 = linalg.exp ins(%v377_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v378_0 = linalg.matmul {layer5} ins(%v377, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v378 = linalg.exp ins(%v378_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v379_0 = linalg.matmul {layer6} ins(%v378, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v379 = linalg.exp ins(%v379_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v380_0 = linalg.matmul {layer7} ins(%v379, %w : tensor<32x32xf32>, tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  %v380 = linalg.exp ins(%v380_0 : tensor<32x32xf32>) outs(%x : tensor<32x32xf32>) -> tensor<32x32xf32>
  return %v380 : tensor<32x32xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %mm0 = transform.structured.match attributes {layer0} in %root : (!transform.any_op) -> !transform.any_op
    %tile0, %loops0:2 = transform.structured.tile_using_for %mm0 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen0 = transform.structured.generalize %tile0 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops0#1 {factor = 2} : !transform.any_op
    %mm1 = transform.structured.match attributes {layer1} in %root : (!transform.any_op) -> !transform.any_op
    %tile1, %loops1:2 = transform.structured.tile_using_for %mm1 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen1 = transform.structured.generalize %tile1 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops1#1 {factor = 2} : !transform.any_op
    %mm2 = transform.structured.match attributes {layer2} in %root : (!transform.any_op) -> !transform.any_op
    %tile2, %loops2:2 = transform.structured.tile_using_for %mm2 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen2 = transform.structured.generalize %tile2 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops2#1 {factor = 2} : !transform.any_op
    %mm3 = transform.structured.match attributes {layer3} in %root : (!transform.any_op) -> !transform.any_op
    %tile3, %loops3:2 = transform.structured.tile_using_for %mm3 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen3 = transform.structured.generalize %tile3 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops3#1 {factor = 2} : !transform.any_op
    %mm4 = transform.structured.match attributes {layer4} in %root : (!transform.any_op) -> !transform.any_op
    %tile4, %loops4:2 = transform.structured.tile_using_for %mm4 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen4 = transform.structured.generalize %tile4 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops4#1 {factor = 2} : !transform.any_op
    %mm5 = transform.structured.match attributes {layer5} in %root : (!transform.any_op) -> !transform.any_op
    %tile5, %loops5:2 = transform.structured.tile_using_for %mm5 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen5 = transform.structured.generalize %tile5 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops5#1 {factor = 2} : !transform.any_op
    "tuner.record"(%gen5) : (!transform.any_op) -> ()
    %mm6 = transform.structured.match attributes {layer6} in %root : (!transform.any_op) -> !transform.any_op
    %tile6, %loops6:2 = transform.structured.tile_using_for %mm6 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen6 = transform.structured.generalize %tile6 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops6#1 {factor = 2} : !transform.any_op
    %mm7 = transform.structured.match attributes {layer7} in %root : (!transform.any_op) -> !transform.any_op
    %tile7, %loops7:2 = transform.structured.tile_using_for %mm7 tile_sizes [8, 8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %gen7 = transform.structured.generalize %tile7 : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops7#1 {factor = 2} : !transform.any_op
    transform.yield
  }
}
