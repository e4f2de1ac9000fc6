/** A helper is a process that does not test a program: pip, an importer, the user's script, or a tool's `--version`. */
import { EnvironmentError } from "./errors.ts";
import type { Measurement, ProcessLimits } from "./limit-monitor.ts";
import { runProcess, type ProcessOptions, type ProcessResult } from "./process.ts";
import type { Scope } from "./scope.ts";

/** A download can be silent for this long, however short the timeout for a compile is. */
const MIN_IDLE_SECONDS = 15;

/**
 * A helper may rightly take longer than a compile should. So `--timeout` stops a helper only after it has done
 * nothing for that long.
 */
export const helperLimits = ({ limits: { seconds, maxBytes } }: Scope): ProcessLimits => ({
  idleSeconds: seconds && Math.max(MIN_IDLE_SECONDS, seconds),
  maxBytes,
});

/** Finishes a sentence that starts with the name of a helper which was stopped at a limit. */
export function whyStopped(exceeded: Measurement["exceeded"], scope: Scope): string {
  const { idleSeconds, maxBytes } = helperLimits(scope);
  if (exceeded === "time") return `did nothing for ${idleSeconds} s, so --timeout stopped it`;
  return maxBytes === undefined
    ? "was about to use up this machine's memory"
    : "needs more than --max-memory";
}

/** Runs a helper within the run's budget and limits. Its temporary files go when the run ends. */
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
