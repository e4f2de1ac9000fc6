import type { Notify } from "../../system/errors.ts";
import { LimitMonitor, processTree } from "../../system/limit-monitor.ts";
import { killProcess } from "../../system/process.ts";
import { recordsIn, type CompileRecord } from "./records.ts";

const POLL_MS = 100;

/**
 * Applies `--timeout` to each compile of a running script, until `end` aborts. A compiler that the script has started
 * is killed alone, so that the script's later compiles are still caught.
 */
export function stopSlowCompiles(
  scriptPid: number,
  records: string,
  seconds: number | undefined,
  notify: Notify,
  end: AbortSignal,
): void {
  if (seconds === undefined) return;
  const monitors = new Map<string, LimitMonitor>();
  const settled = new Set<string>();
  const stop = ({ folder, name, pid }: CompileRecord): void => {
    monitors.get(folder)?.stop();
    settled.add(folder);
    const own = processTree(scriptPid);
    // On Linux, a compile that is not among the script's processes has already ended. Other systems give no process
    // tree, so only the script's own process is known there.
    if (process.platform === "linux" && !own.includes(pid)) return;
    notify(`The compile at ${name} has taken longer than --timeout, so it is stopped.`);
    for (const each of own.includes(pid) ? processTree(pid) : own) killProcess(each);
  };
  const timer = setInterval(() => {
    for (const record of recordsIn(records, settled)) {
      const { folder, state, pid } = record;
      if (state === "running" && !monitors.has(folder))
        monitors.set(folder, new LimitMonitor(pid, { seconds }, () => stop(record)));
      if (state === "running") continue;
      // Stop timing a compile that is no longer running. A compile through IREE's API can later resume for a second
      // step, which then gets a fresh time limit.
      monitors.get(folder)?.stop();
      monitors.delete(folder);
    }
  }, POLL_MS);
  end.addEventListener("abort", () => {
    clearInterval(timer);
    for (const monitor of monitors.values()) monitor.stop();
  });
}
