import { join } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isFile, isInside } from "../system/files.ts";
import { helperLimits } from "../system/helper.ts";
import { memoryToCompile, type Pool } from "../system/pool.ts";
import type { Scope } from "../system/scope.ts";
import { localExecutor, type Executor } from "../toolchains/executor.ts";
import type { StageFiles } from "../toolchains/invocation.ts";
import { withOutputsAt } from "../toolchains/paths.ts";
import type { Pipeline, Stage } from "../toolchains/pipeline.ts";
import type { CompiledModules } from "./compiled-modules.ts";
import type { Failure } from "./failure.ts";
import type { Journal } from "./journal.ts";
import { combinedCost, secondsFor, type Limits, type Outcome } from "./outcome.ts";
import { OutputReader } from "./parse/output.ts";
import type { Source } from "./source.ts";
import type { VerdictCache } from "./verdict-cache.ts";

export interface RunOptions extends Limits {
  /**
   * Aborting this signal stops the tools. By default they stop when the run is cancelled, but not when its time budget
   * runs out.
   */
  readonly signal?: AbortSignal;
  /** The number of this repeat of the test. Each repeat has its own journal entry, so that it is really run. */
  readonly repeat?: number;
  /**
   * Whether the output will be shown to people. If so, the journal is not used, and stack frames are symbolized, which
   * takes most of a second.
   */
  readonly forReport?: boolean;
  /** Whether the outcome only guides a search. It may then come from the verdict cache, or rest on few timings. */
  readonly mayRecall?: boolean;
  /** A temporary folder to run in. By default, tools run in a temporary copy of the user's working folder. */
  readonly cwd?: string;
  /** Whether to leave this call out of the count of calls, because the tool only prints or verifies a program. */
  readonly isUncounted?: boolean;
  /** This callback gets each line that the tools print. */
  readonly onLine?: (line: string) => void;
}

export interface RunnerConfig {
  readonly scope: Scope;
  readonly pool: Pool;
  readonly journal: Journal;
  readonly verdicts?: VerdictCache;
  /** With this, a program that is run again on other inputs is not compiled again. */
  readonly modules?: CompiledModules;
  readonly cwd: string;
  /** The executor starts the tools. By default they run as processes on the local machine. */
  readonly executor?: Executor;
  /** The pattern of `--match`. */
  readonly match?: RegExp;
  readonly warn?: (message: string) => void;
  /** Whether the runner's calls get only the cores that nothing else wants. */
  readonly isLowPriority?: boolean;
}

/** The file in a test's folder that the last stage writes. */
export const outputIn = (folder: string): string => join(folder, "output.vmfb");

/** Has the executor call the user's tools on a program, counts the calls, and reads failures from their output. */
export class Runner {
  constructor(
    readonly config: RunnerConfig,
    private readonly count = { calls: 0 },
  ) {}

  get calls(): number {
    return this.count.calls;
  }

  /** Returns a runner with other settings, which shares this runner's count of calls. */
  with(changes: Partial<RunnerConfig>): Runner {
    return new Runner({ ...this.config, ...changes }, this.count);
  }

  /** Runs the test unless the journal has its outcome. `key` is all that the outcome depends on, besides the limits. */
  remember(key: string, options: RunOptions, test: () => Promise<Outcome>): Promise<Outcome> {
    const { journal, scope, verdicts } = this.config;
    const { maxBytes = scope.limits.maxBytes, repeat = 0 } = options;
    const mayRecall = options.mayRecall && verdicts?.isTrusted;
    return options.forReport
      ? test()
      : journal.remember(
          `${key}-${repeat}`,
          { ...options, maxBytes, mayRecall, mayBeProvisional: options.mayRecall },
          test,
        );
  }

  /** Waits for a core and for memory, then calls `work` with the program's path and a temporary folder of its own. */
  withProgram<T>(
    source: Source,
    signal: AbortSignal | undefined,
    work: (file: string, folder: string) => Promise<T>,
  ): Promise<T> {
    const { pool, scope } = this.config;
    return pool.run(memoryToCompile(source.bytes), () => {
      (signal ?? scope.signal).throwIfAborted();
      return scope.scratch.withFolder(async (folder) => work(await source.pathIn(folder), folder));
    });
  }

  /** Runs the stages in turn until one fails. Call it within `withProgram`. */
  async runPipeline(
    pipeline: Pipeline,
    input: string,
    folder: string,
    options: RunOptions,
  ): Promise<Outcome> {
    const stages = this.writingTo(folder, pipeline);
    const outputOf = (position: number): string =>
      position === stages.length - 1 ? outputIn(folder) : join(folder, `stage-${position + 1}.mlir`);
    const runFrom = async (position: number, stage: Stage): Promise<Outcome> => {
      const files = {
        input: position === 0 ? input : outputOf(position - 1),
        output: outputOf(position),
        folder,
      };
      const outcome = await this.runStage(stage, files, options);
      const next = stages[position + 1];
      if (!next || outcome.failures.length > 0)
        return { ...outcome, failures: outcome.failures.map((failure) => ({ ...failure, position })) };
      if (!isFile(files.output)) throw noOutputError(stage, next);
      const later = await runFrom(position + 1, next);
      return { ...later, ...combinedCost(outcome, later) };
    };
    return runFrom(0, stages[0]);
  }

  /** Redirects the pipeline's dumps and other side outputs into `folder`, so that parallel tests do not share them. */
  writingTo(folder: string, pipeline: Pipeline): Pipeline {
    return withOutputsAt(pipeline, this.config.cwd, (name, path) =>
      isInside(path, this.config.scope.scratch.root) ? path : join(folder, `own-${name}`),
    );
  }

  /** Adds a failure that was found by comparing results, which no tool has printed. */
  withMismatch(outcome: Outcome, failures: readonly Failure[]): Outcome {
    const details = failures.map((each) => each.details).join("\n");
    return {
      ...outcome,
      failures,
      matched: this.config.match?.test(details) ?? true,
      output: `${details}\n`,
    };
  }

  private async runStage(stage: Stage, files: StageFiles, options: RunOptions): Promise<Outcome> {
    const { executor = localExecutor, match, scope, cwd, isLowPriority, warn } = this.config;
    const { maxBytes = scope.limits.maxBytes, signal = scope.signal, isUncounted } = options;
    const { stageKind, isTestScript } = stage.toolchain;
    signal.throwIfAborted();
    if (!isUncounted) this.count.calls++;

    let [reader, hasMatchingLine] = [new OutputReader(stageKind), false];
    const newReader = (): ((line: string) => void) => {
      [reader, hasMatchingLine] = [new OutputReader(stageKind), false];
      return (line) => {
        reader.line(line);
        options.onLine?.(line);
        hasMatchingLine ||= match?.test(line) ?? false;
      };
    };
    const result = await executor.run(stage, files, {
      ...{ scope, cwd, signal, maxBytes, isLowPriority, newReader, warn },
      ownFolder: options.cwd,
      needsRealInput: isUncounted,
      namesFrames: options.forReport || !!match || isTestScript,
      seconds: secondsFor(stageKind, options),
      idleSeconds: isUncounted ? helperLimits(scope).idleSeconds : undefined,
    });
    const { seconds, peakBytes, output } = result;
    // A pattern that spans lines can match only the output as a whole.
    const matched = !match || hasMatchingLine || match.test(output);
    return {
      failures: reader.failures({ ...result, isTestScript }),
      matched,
      seconds,
      peakBytes,
      maxBytes,
      output,
    };
  }
}

/** A stage succeeded and wrote nothing, so whatever the next stage says about its input is no bug. */
class NoOutputError extends UsageError {}

/**
 * Resolves to undefined, instead of rejecting, if a stage writes no output. A tool may legitimately write nothing for a
 * program that mlir-shrink has made.
 */
export const unlessNoOutput = <T>(test: Promise<T>): Promise<T | undefined> =>
  test.catch((error: unknown) =>
    error instanceof NoOutputError ? undefined : Promise.reject(error as Error),
  );

export const noOutputError = ({ tool }: Stage, next: Stage): Error =>
  new NoOutputError(
    `${tool.name} succeeds but writes no output, so ${next.tool.name} has nothing to read. ` +
      "It must write to the file that -o names, or to standard output if the command has no -o.",
  );
