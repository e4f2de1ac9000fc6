import { join } from "node:path";
import { EnvironmentError, UsageError } from "../system/errors.ts";
import { isFile, isInside } from "../system/files.ts";
import { helperLimits } from "../system/helper.ts";
import { availableMemory, memoryToCompile, type Pool } from "../system/pool.ts";
import { runProcess, wasKilledFromOutside, type ProcessResult } from "../system/process.ts";
import type { Scope } from "../system/scope.ts";
import { withOutputsAt } from "../toolchains/paths.ts";
import type { Pipeline, Stage } from "../toolchains/pipeline.ts";
import { invocationOf, type StageFiles } from "../toolchains/invocation.ts";
import type { Journal } from "./journal.ts";
import { secondsFor, type Limits, type Outcome } from "./outcome.ts";
import { OutputReader } from "./parse/output.ts";
import type { Source } from "./source.ts";

export interface RunOptions extends Limits {
  /** Default: the scope's, which ignores the budget. */
  readonly signal?: AbortSignal;
  /** Numbers the repeats of one test, so that each is run and not taken from the journal. */
  readonly repeat?: number;
  /** The output is for people: the journal is not used, and stack frames get names, which takes most of a second. */
  readonly forReport?: boolean;
  /** A folder of our own to run in. Default: the mirror of the user's. */
  readonly cwd?: string;
  /** It only prints or verifies a program, so it is not counted among the calls. */
  readonly isUncounted?: boolean;
  /** Gets each line that the tools print. */
  readonly onLine?: (line: string) => void;
}

export interface RunnerConfig {
  readonly scope: Scope;
  readonly pool: Pool;
  readonly journal: Journal;
  readonly cwd: string;
  /** `--match` */
  readonly match?: RegExp;
  readonly warn?: (message: string) => void;
  /** Its calls get only the cores that nothing else wants. */
  readonly isLowPriority?: boolean;
}

/** Where the last stage writes. */
export const outputIn = (folder: string): string => join(folder, "output.vmfb");

/** Starts and counts every call of the user's tools on a program, and reads its failures. */
export class Runner {
  constructor(
    readonly config: RunnerConfig,
    private readonly count = { calls: 0 },
  ) {}

  get calls(): number {
    return this.count.calls;
  }

  /** A runner with other settings, whose calls count as this one's. */
  with(changes: Partial<RunnerConfig>): Runner {
    return new Runner({ ...this.config, ...changes }, this.count);
  }

  /** Runs the test unless the journal has its outcome. `key` is all that the outcome depends on, besides the limits. */
  remember(key: string, options: RunOptions, test: () => Promise<Outcome>): Promise<Outcome> {
    return options.forReport
      ? test()
      : this.config.journal.remember(`${key}-${options.repeat ?? 0}`, options, test);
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
      return { ...later, seconds: outcome.seconds + later.seconds };
    };
    return runFrom(0, stages[0]);
  }

  /** Gives a test its own dumps and other by-products, so that tests that run at once do not share them. */
  writingTo(folder: string, pipeline: Pipeline): Pipeline {
    return withOutputsAt(pipeline, this.config.cwd, (name, path) =>
      isInside(path, this.config.scope.scratch.root) ? path : join(folder, `own-${name}`),
    );
  }

  /** Tells faults of the machine from failures of the tool. */
  private async runStage(stage: Stage, files: StageFiles, options: RunOptions): Promise<Outcome> {
    const { tool, toolchain } = stage;
    let run = await this.spawn(stage, files, options);
    if (wasKilledFromOutside(run.result)) {
      this.config.warn?.(`${tool.name} was killed from outside (${run.result.signal}). Trying it again.`);
      run = await this.spawn(stage, files, options);
    }
    const { result, reader, matched } = run;
    const wasKilled = wasKilledFromOutside(result);
    if (wasKilled && (toolchain.isTestScript || result.peakBytes <= availableMemory() / 2)) {
      throw new EnvironmentError(
        `${tool.name} was killed from outside (${result.signal}) twice, at little memory use. Find what kills it, then run the same command again.`,
      );
    }
    if (result.exitCode !== 0 && /No space left on device|Disk quota exceeded/.test(result.output)) {
      throw new EnvironmentError(
        `${tool.name} says that the disk is full. Free some space or set TMPDIR, then run the same command again.`,
      );
    }
    // A process that is killed twice while it holds most of the memory was killed for that reason.
    const exceeded = wasKilled ? "memory" : result.exceeded;
    const failures = reader.failures({ ...result, exceeded, isTestScript: toolchain.isTestScript });
    return { failures, matched, seconds: result.seconds, output: result.output };
  }

  private async spawn(
    stage: Stage,
    files: StageFiles,
    options: RunOptions,
  ): Promise<{ result: ProcessResult; reader: OutputReader; matched: boolean }> {
    const { toolchain } = stage;
    const { match, scope, isLowPriority } = this.config;
    const { maxBytes = scope.limits.maxBytes, signal = scope.signal } = options;
    signal.throwIfAborted();
    if (!options.isUncounted) this.count.calls++;
    const { program, args, env, ...streams } = invocationOf(stage, files, options, this.config);
    const namesFrames = options.forReport || match || toolchain.isTestScript;
    const settings = {
      ...streams,
      env: { ...env, TMPDIR: files.folder, ...(!namesFrames && { LLVM_DISABLE_SYMBOLIZATION: "1" }) },
      seconds: secondsFor(toolchain.stageKind, options),
      idleSeconds: options.isUncounted ? helperLimits(scope).idleSeconds : undefined,
      maxBytes,
      isLowPriority,
    };

    let [reader, hasMatchingLine] = [new OutputReader(toolchain.stageKind), false];
    const onLine = (printed: string): void => {
      const line = scope.mirror.withOriginalPaths(printed);
      reader.line(line);
      options.onLine?.(line);
      hasMatchingLine ||= match?.test(line) ?? false;
    };
    const ended = await scope.mirror.run(signal, (stop) => {
      [reader, hasMatchingLine] = [new OutputReader(toolchain.stageKind), false];
      return runProcess(program, args, { ...settings, signal: stop, onLine });
    });
    const output = scope.mirror.withOriginalPaths(ended.output);
    // Any status of a test script is its answer, also one that a shell would use for a signal.
    const isAnswer = toolchain.isTestScript && ended.exitCode !== undefined;
    const result = { ...ended, output, signal: isAnswer ? undefined : ended.signal };
    // A pattern that spans lines can match only the output as a whole.
    return { result, reader, matched: !match || hasMatchingLine || match.test(output) };
  }
}

/** A stage succeeded and wrote nothing, so whatever the next stage says about its input is no bug. */
class NoOutputError extends UsageError {}

/** For a program of our own making, which a tool may have its reasons to write nothing for. */
export const unlessNoOutput = <T>(test: Promise<T>): Promise<T | undefined> =>
  test.catch((error: unknown) =>
    error instanceof NoOutputError ? undefined : Promise.reject(error as Error),
  );

export const noOutputError = ({ tool }: Stage, next: Stage): Error =>
  new NoOutputError(
    `${tool.name} succeeds but writes no output, so ${next.tool.name} has nothing to read. ` +
      "It must write to the file that -o names, or to standard output if the command has no -o.",
  );
