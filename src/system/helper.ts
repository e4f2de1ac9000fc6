/** A helper is a process that does not test a program: pip, an importer, the user's script, or a tool's `--version`. */
import { EnvironmentError } from "./errors.ts";
import type { Measurement, ProcessLimits } from "./limit-monitor.ts";
import { runProcess, type ProcessOptions, type ProcessResult } from "./process.ts";
import type { Scope } from "./scope.ts";

/** A download can stall for this long, so a helper is allowed this much idle time even if `--timeout` is shorter. */
const MIN_IDLE_SECONDS = 15;

/**
 * A helper may legitimately take longer than a compile. `--timeout` therefore limits only how long a helper may be
 * idle, not its total time.
 */
export const helperLimits = ({ limits: { seconds, maxBytes } }: Scope): ProcessLimits => ({
  idleSeconds: seconds && Math.max(MIN_IDLE_SECONDS, seconds),
  maxBytes,
});

/** Says which limit stopped a helper. The text completes a sentence that starts with the helper's name. */
export function whyStopped(exceeded: Measurement["exceeded"], scope: Scope): string {
  const { idleSeconds, maxBytes } = helperLimits(scope);
  if (exceeded === "time") return `did nothing for ${idleSeconds} s, so --timeout stopped it`;
  return maxBytes === undefined
    ? "was about to use up this machine's memory"
    : "needs more than --max-memory";
}

/** Runs a helper within the run's time budget and limits. Its temporary files are removed afterwards. */
export async function runHelper(
  scope: Scope,
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<ProcessResult> {
  const result = await scope.track(
    scope.scratch.withFolder((folder) =>
      runProcess(program, args, {
        ...helperLimits(scope),
        signal: scope.deadline,
        ...options,
        env: { ...options.env, TMPDIR: folder },
      }),
    ),
  );
  if (result.exceeded && result.seconds < (options.seconds ?? Infinity))
    throw new EnvironmentError(`${program} ${whyStopped(result.exceeded, scope)}.`);
  return result;
}
