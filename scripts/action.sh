#!/usr/bin/env bash
# The body of action.yml. Inputs arrive as variables, so that none is ever read as shell code.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
[ -e "$root/dist/cli/main.js" ] || (cd "$root" && sh scripts/setup.sh)

args=(batch --output "$OUTPUT")
while IFS= read -r source; do [ -z "$source" ] || args+=("$source"); done <<<"$MODELS"
[ -z "${IREE:-}" ] || args+=(--iree "$IREE")
[ -z "${BUDGET:-}" ] || args+=(--budget "$BUDGET")
[ -z "${SHARD:-}" ] || args+=(--shard "$SHARD")
# On the first night there is none yet.
[ ! -e "${BASELINE:-}" ] || args+=(--baseline "$BASELINE")
[ -z "${COMMAND:-}" ] || args+=(-- "$COMMAND")

started=$(mktemp)
trap 'rm -f "$started"' EXIT
status=0
node "$root/dist/cli/main.js" "${args[@]}" || status=$?
# A batch that ends early leaves the report of an earlier night in place.
[ ! "$OUTPUT/report.md" -nt "$started" ] || cat "$OUTPUT/report.md" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
# Status 3 means that nothing fails.
[ "$status" = 3 ] || exit "$status"
