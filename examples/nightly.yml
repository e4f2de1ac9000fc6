# A nightly workflow for a repository that has mlir-shrink checked out at tools/mlir-shrink, say as a submodule.
name: Nightly models
on:
  schedule:
    - cron: "0 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  shrink:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Fetch last night's result
        uses: actions/cache/restore@v4
        with:
          path: night
          key: night-${{ github.run_id }}
          restore-keys: night-
      - uses: ./tools/mlir-shrink
        with:
          models: models
          command: iree-compile {} --iree-hal-target-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
          baseline: night/summary.json
          budget: 2h
      - name: Keep the result for tomorrow
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: night
          key: night-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reproducers
          path: night
