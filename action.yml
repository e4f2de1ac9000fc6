name: mlir-shrink
description: Group a suite's failing models by bug, and reduce each bug to a small reproducer.
inputs:
  models:
    description: Files, folders, globs or manifests, one to a line.
    required: true
  command:
    description: The compile command, with {} for the model. Without it, llvm-cpu, vmvx and vulkan-spirv are tried.
    default: ""
  iree:
    description: An IREE release or the folder of a toolchain. Default is the one on PATH, else a pinned release.
    default: ""
  baseline:
    description: An earlier summary.json. If it exists, the step fails when there is a bug that it lacks.
    default: ""
  budget:
    description: The most time to take, such as 2h.
    default: ""
  shard:
    description: The part of the jobs to do, such as 2/4.
    default: ""
  output:
    description: The result folder.
    default: night
runs:
  using: composite
  steps:
    - run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      shell: bash
      env:
        MODELS: ${{ inputs.models }}
        COMMAND: ${{ inputs.command }}
        IREE: ${{ inputs.iree }}
        BASELINE: ${{ inputs.baseline }}
        BUDGET: ${{ inputs.budget }}
        SHARD: ${{ inputs.shard }}
        OUTPUT: ${{ inputs.output }}
