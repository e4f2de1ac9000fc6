format: 1
defaults:
  command: bin/iree-compile {} --iree-hal-target-backends=vmvx
  timeoutSeconds: 600
jobs:
  - models/a.mlir
  - input: models/c.mlir
    name: layout
    match: lay+out
    budgetSeconds: 600
  - input: models/good.mlir
    command: [bin/iree-compile, "{}"]
    targets: [llvm-cpu]
