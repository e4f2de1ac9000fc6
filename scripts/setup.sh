#!/bin/sh
# Lets `npm test` and `npm run demo` work on a fresh clone. It is shell, because nothing can run TypeScript yet.
set -e
installed=node_modules/.package-lock.json
if [ -e $installed ] && [ ! package-lock.json -nt $installed ]; then
  npm run --silent build >&2
else
  # Installing also builds, through the `prepare` script.
  npm ci --include=dev --no-audit --no-fund >&2
fi
