format: 1
defaults:
  command: STRICT=1 bin/iree-compile {} --iree-hal-target-backends=vmvx
  all: true
jobs: [models/a.mlir, models/c.mlir, models/good.mlir]
