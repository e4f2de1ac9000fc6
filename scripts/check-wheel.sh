#!/usr/bin/env bash
# Installs the wheel in a fresh environment with no Node on PATH, and reduces the demo's BERT.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

rm -rf dist-python
npm run wheel
npx tsx scripts/bert.ts >"$work/bert.mlir"
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet dist-python/mlir_shrink-*.whl

cd "$work"
mkdir path
find /usr/bin/ /bin/ -maxdepth 1 ! -type d ! -name 'node*' ! -name 'np[mx]' -exec ln -sf -t path {} +
shrink() { PATH=$work/path venv/bin/mlir-shrink "$@"; }

shrink --iree 20241104.1068 -- iree-compile bert.mlir --iree-hal-target-backends=llvm-cpu -o bert.vmfb
venv/bin/python -c '
import json, zipfile
[failure] = json.load(open("bert.shrink/summary.json"))["failures"]
assert failure["verified"] and failure["ops"]["after"] == 2, failure
assert "repro.onnx" in zipfile.ZipFile("bert.shrink/" + failure["dir"] + "/repro.zip").namelist()
'
status=0
shrink missing.mlir || status=$?
[ $status = 2 ]
