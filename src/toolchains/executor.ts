/** Starts the user's tools. What their output means is decided elsewhere, in `oracle/parse/`. */

import { EnvironmentError } from "../system/errors.ts";
import type { ProcessLimits } from "../system/limit-monitor.ts";
import { availableMemory } from "../system/pool.ts";
import { runProcess, wasKilledFromOutside, type ProcessResult } from "../system/process.ts";
import { invocationOf, type StageFiles, type StagePlace } from "./invocation.ts";
import type { Stage } from "./pipeline.ts";

export interface Executor {
  /**
   * Rejects with an `EnvironmentError` if the machine got in the way, so that this is never taken for the tool's bug.
   */
  run(stage: Stage, files: StageFiles, options: StageOptions): Promise<ProcessResult>;
}

export interface StageOptions extends ProcessLimits, StagePlace {
  readonly signal: AbortSignal;
  /** Whether stack frames are printed with their function names, which takes most of a second. */
  readonly namesFrames?: boolean;
  readonly isLowPriority?: boolean;
  /** This callback is called each time the tool is started, and returns the reader for that attempt's output. */
  readonly newReader: () => (line: string) => void;
  readonly warn?: (message: string) => void;
}

/** Runs each stage as a process of this machine. */
export const localExecutor: Executor = {
  async run(stage, files, options) {
    const { tool, toolchain } = stage;
    let result = await spawn(stage, files, options);
    if (wasKilledFromOutside(result)) {
      options.warn?.(`${tool.name} was killed from outside (${result.signal}). Trying it again.`);
      result = await spawn(stage, files, options);
    }
    if (result.exitCode !== 0 && /No space left on device|Disk quota exceeded/.test(result.output)) {
      throw new EnvironmentError(
        `${tool.name} says that the disk is full. Free some space or set TMPDIR, then run the same command again.`,
      );
    }
    if (!wasKilledFromOutside(result)) return result;
    // A process that is killed twice while it holds most of the memory is assumed to have run out of memory.
    if (!toolchain.isTestScript && result.peakBytes > availableMemory() / 2)
      return { ...result, exceeded: "memory" };
    throw new EnvironmentError(
      `${tool.name} was killed from outside (${result.signal}) twice, at little memory use. Find what kills it, then run the same command again.`,
    );
  },
};

async function spawn(stage: Stage, files: StageFiles, options: StageOptions): Promise<ProcessResult> {
  const { scope, signal, namesFrames, newReader, seconds, idleSeconds, maxBytes, isLowPriority } = options;
  const { mirror } = scope;
  signal.throwIfAborted();
  const { program, args, env, ...streams } = invocationOf(stage, files, options);
  const settings = {
    ...streams,
    ...{ seconds, idleSeconds, maxBytes, isLowPriority },
    env: { ...env, TMPDIR: files.folder, ...(!namesFrames && { LLVM_DISABLE_SYMBOLIZATION: "1" }) },
  };
  const ended = await mirror.run(signal, (stop) => {
    const read = newReader();
    const onLine = (line: string): void => read(mirror.withOriginalPaths(line));
    return runProcess(program, args, { ...settings, signal: stop, onLine });
  });
  // A test script's exit status is always its answer, even a status that a shell would use to report a signal.
  const isAnswer = stage.toolchain.isTestScript && ended.exitCode !== undefined;
  return {
    ...ended,
    output: mirror.withOriginalPaths(ended.output),
    signal: isAnswer ? undefined : ended.signal,
  };
}
