#!/bin/sh
# Builds the wheel into dist-python/, for machines that reach PyPI but not npm's registry.
set -e
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
# Debian's Python has no pip outside a virtual environment.
python3 -m venv "$venv"
"$venv/bin/pip" wheel --disable-pip-version-check --no-deps --wheel-dir dist-python .
