#!/usr/bin/env bash
# Runs actionlint on the example workflow, laid out as in a user's repository so that action.yml is checked with it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
repository=$(mktemp -d)
trap 'rm -rf "$repository"' EXIT
mkdir -p "$repository/.git" "$repository/.github/workflows" "$repository/tools/mlir-shrink"
cp "$root/examples/nightly.yml" "$repository/.github/workflows/"
cp "$root/action.yml" "$repository/tools/mlir-shrink/"
cd "$repository" && actionlint
