import { plainFailure, type KindRules } from "./kind.ts";

/** A tool exceeds `--max-memory`, or the machine's memory. */
export const memory: KindRules = {
  detect: ({ stage, exceeded, signal, output, isTestScript }) =>
    exceeded === "memory" || (signal && !isTestScript && /out of memory|std::bad_alloc/.test(output))
      ? [plainFailure(stage, "uses too much memory")]
      : [],
  limit: "memory",
  grouping: "reproducer-and-target",
  scriptShows: /uses too much memory|out of memory|std::bad_alloc/,
  check: (command, { maxBytes }) => [maxBytes ? `within_memory ${command()}` : command()],
  shellFunctions: ({ maxBytes }) => (maxBytes ? withinMemory(maxBytes) : []),
};

/**
 * Returns a shell function that kills a command when its resident memory exceeds the limit. `ulimit -v` would count
 * address space instead, and threads reserve far more of that than they use.
 */
const withinMemory = (bytes: number): string[] => [
  "within_memory() {",
  '  "$@" &',
  "  local pid=$!",
  "  while kill -0 $pid 2>/dev/null; do",
  `    if ps -A -o pid=,ppid=,rss= | awk -v p=$pid '$1 == p || $2 == p { k += $3 } END { exit k <= ${Math.floor(bytes / 1024)} }'; then`,
  '      echo "$1 uses too much memory" >&2',
  "      pkill -9 -P $pid || true",
  "      kill -9 $pid",
  "      return 1",
  "    fi",
  "    sleep 0.05",
  "  done",
  "  wait $pid",
  "}",
];
