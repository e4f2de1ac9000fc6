#!/usr/bin/env bash
# Exits non-zero while the bug is there: cannot fuse
# Seen with iree-compile 9.9.9. The tools come from PATH.
set -e
cd "$(dirname "$0")"
env STRICT=1 iree-compile repro.mlir --iree-hal-target-backends=vmvx --spare -o /dev/null
