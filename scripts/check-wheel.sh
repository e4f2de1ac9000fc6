#!/usr/bin/env bash
# Installs with pip where no Node is on PATH, from a clone and from its URL, and reduces the demo's BERT.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

npx tsx scripts/bert.ts >"$work/bert.mlir"
python3 -m venv "$work/venv"
cd "$work"
git clone --quiet "$root" clone
mkdir path
find /usr/bin/ /bin/ -maxdepth 1 ! -type d ! -name 'node*' ! -name 'np[mx]' -exec ln -sf -t path {} +
shrink() { PATH=$work/path venv/bin/mlir-shrink "$@"; }

(cd clone && PATH=$work/path ../venv/bin/pip install --quiet .)
shrink --version
[ -z "$(git -C clone status --porcelain)" ]
venv/bin/pip uninstall --quiet --yes mlir-shrink
PATH=$work/path venv/bin/pip install --quiet "git+file://$work/clone"

shrink --iree 20241104.1068 -- iree-compile bert.mlir --iree-hal-target-backends=llvm-cpu -o bert.vmfb
venv/bin/python -c '
import json, zipfile
[failure] = json.load(open("bert.shrink/summary.json"))["failures"]
assert failure["verified"] and failure["ops"]["after"] == 2, failure
assert "repro.onnx" in zipfile.ZipFile("bert.shrink/" + failure["dir"] + "/repro.zip").namelist()
'
shrink -- python -c 'import mlir_shrink_capture' || [ $? = 3 ]
status=0
shrink missing.mlir || status=$?
[ $status = 2 ]
