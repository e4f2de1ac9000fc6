/** What a running process tree uses, from Linux's /proc. Elsewhere memory comes from `ps`, and waiting is unknown. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

export interface Usage {
  readonly residentBytes: number;
  /** The longest that any of its threads has waited for a core. */
  readonly waitedSeconds: number;
}

const HAS_PROC = existsSync("/proc/self/status");

export function usageOf(pid: number): Usage {
  if (!HAS_PROC) return { residentBytes: residentBytesOfGroup(pid), waitedSeconds: 0 };
  let residentBytes = 0;
  let waitedSeconds = 0;
  const tree = new Set([pid]);
  for (const member of tree) {
    residentBytes += 1024 * Number(/VmRSS:\s*(\d+)/.exec(read(`/proc/${member}/status`))?.[1] ?? 0);
    for (const thread of threadsOf(member)) {
      waitedSeconds = Math.max(waitedSeconds, Number(read(`${thread}/schedstat`).split(" ")[1] ?? 0) / 1e9);
      for (const child of read(`${thread}/children`).match(/\d+/g) ?? []) tree.add(Number(child));
    }
  }
  return { residentBytes, waitedSeconds };
}

function residentBytesOfGroup(group: number): number {
  const rows = execFileSync("ps", ["-A", "-o", "pgid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const sizes = rows.map((row) => row.trim().split(/\s+/).map(Number));
  return sizes.reduce((total, [pgid, kibibytes = 0]) => total + (pgid === group ? 1024 * kibibytes : 0), 0);
}

// A process may end at any moment between two of these reads.
function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

function read(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
