import { join } from "node:path";
import { EnvironmentError } from "../system/errors.ts";
import { withoutFlags, wordsOf, type Flag } from "../system/flags.ts";
import { hashOf } from "../system/hash.ts";
import { availableMemory, memoryToCompile, type Pool } from "../system/pool.ts";
import { runProcess, type ProcessResult } from "../system/process.ts";
import type { Scratch } from "../system/scratch.ts";
import { unlessAborted } from "../system/tasks.ts";
import { redirectOutputs } from "../toolchains/command.ts";
import type { StageKind } from "../toolchains/toolchain.ts";
import type { Tool } from "../toolchains/tools.ts";
import type { Recordings } from "./data/recordings.ts";
import { isHang } from "./failure.ts";
import type { Journal } from "./journal.ts";
import type { Outcome } from "./outcome.ts";
import { OutputReader } from "./parse/output.ts";
import type { Source } from "./source.ts";

/** What is done with a program. */
export interface Setup {
  readonly tool: Tool;
  readonly flags: readonly Flag[];
  /** The tool is the user's test: it takes only the file, and exits 0 when that still fails. */
  readonly isScript?: boolean;
  /** What runs the compiled module. */
  readonly runner?: { readonly tool: Tool; readonly flags: readonly Flag[] };
}

export interface RunOptions {
  readonly seconds?: number;
  /** A shorter limit for running. A candidate that waits for ever is common, and is known much sooner than a slow compile. */
  readonly runSeconds?: number;
  readonly maxBytes?: number;
  readonly match?: RegExp;
  readonly signal?: AbortSignal;
  /** Tells repeats of one attempt apart. */
  readonly repeat?: number;
  /** The output is for people: it is not recalled, and stack frames get names, which takes most of a second. */
  readonly forReport?: boolean;
  readonly cwd?: string;
  /** A check of our own, which is not counted as a call. */
  readonly isCheck?: boolean;
}

export interface Equipment {
  readonly pool: Pool;
  readonly scratch: Scratch;
  readonly journal: Journal;
  readonly recordings?: Recordings;
  readonly cwd: string;
  readonly signal: AbortSignal;
  readonly warn: (message: string) => void;
}

const isKill = ({ signal, exceeded }: ProcessResult): boolean =>
  !exceeded && (signal === "SIGKILL" || signal === "SIGTERM");

/** Where every call of the user's tools on a program is started, counted and read. */
export class Runner {
  calls = 0;
  readonly equipment: Equipment;
  private readonly underWay = new Map<string, Promise<unknown>>();

  constructor(equipment: Equipment) {
    this.equipment = equipment;
  }

  /** Only compiles. */
  attempt(setup: Setup, source: Source, conditions: RunOptions = {}): Promise<Outcome> {
    return this.remember(hashOf(source.key, setup.tool.path, ...wordsOf(setup.flags)), conditions, () =>
      this.withProgram(source, conditions.signal, (file, folder) =>
        this.compile(setup, file, folder, conditions),
      ),
    );
  }

  /** Compiles for the files that the `dumping` flags make it write. Only those are not redirected, and the journal is not asked. */
  dump(
    { tool, flags }: Setup,
    dumping: readonly Flag[],
    source: Source,
    conditions: RunOptions,
  ): Promise<Outcome> {
    return this.withProgram(source, conditions.signal, (file, folder) => {
      const others = withoutFlags(flags, ...dumping.map(({ name }) => name));
      const words = wordsOf([...redirectOutputs(others, folder), ...dumping]);
      return this.call("compile", tool, [file, ...words, "-o", "/dev/null"], folder, conditions);
    });
  }

  /** Does the work unless the journal has its outcome. */
  async remember(what: string, conditions: RunOptions, work: () => Promise<Outcome>): Promise<Outcome> {
    if (conditions.forReport) return work();
    const { journal } = this.equipment;
    const key = `${what}-${conditions.repeat ?? 0}`;
    // Two failures of one model, or two candidates with one parent, can ask for the same call at once.
    for (let twin; (twin = this.underWay.get(key));) await unlessAborted(twin, conditions.signal);
    const known = journal.recall(key);
    if (known && stillHolds(known, conditions)) return known;
    const recording = work()
      .then((outcome) => {
        journal.record(key, outcome);
        return outcome;
      })
      .finally(() => this.underWay.delete(key));
    this.underWay.set(
      key,
      recording.catch(() => undefined),
    );
    return recording;
  }

  /** Waits for a core and for memory, then lends a private folder with the program in place. */
  withProgram<T>(
    source: Source,
    signal: AbortSignal | undefined,
    work: (file: string, folder: string) => Promise<T>,
  ): Promise<T> {
    const { pool, scratch } = this.equipment;
    return pool.run(memoryToCompile(source.bytes), () => {
      (signal ?? this.equipment.signal).throwIfAborted();
      return scratch.withFolder(async (folder) => work(await source.place(folder), folder));
    });
  }

  /** The result is `outputIn(folder)`. */
  async compile(
    { tool, flags, isScript }: Setup,
    file: string,
    folder: string,
    conditions: RunOptions,
  ): Promise<Outcome> {
    const args = isScript
      ? [file]
      : [file, ...wordsOf(redirectOutputs(flags, folder)), "-o", outputIn(folder)];
    return this.call(isScript ? "script" : "compile", tool, args, folder, conditions);
  }

  async call(
    stage: StageKind | "script",
    tool: Tool,
    args: readonly string[],
    folder: string,
    conditions: RunOptions,
  ): Promise<Outcome> {
    let { ending, outcome } = await this.start(stage, tool, args, folder, conditions);
    if (isKill(ending)) {
      this.equipment.warn(`${tool.name} was killed from outside (${ending.signal}). Trying it again.`);
      ({ ending, outcome } = await this.start(stage, tool, args, folder, conditions));
    }
    if (isKill(ending) && stage !== "script" && ending.peakBytes > availableMemory() / 2) {
      return { ...outcome, failures: new OutputReader(stage).failures({ ...ending, exceeded: "memory" }) };
    }
    if (isKill(ending)) {
      throw new EnvironmentError(
        `${tool.name} was killed from outside (${ending.signal}) twice, at little memory use. Find what kills it, then run the same command again.`,
      );
    }
    if (ending.exitCode !== 0 && /No space left on device|Disk quota exceeded/.test(ending.output)) {
      throw new EnvironmentError(
        `${tool.name} says that the disk is full. Free some space or set TMPDIR, then run the same command again.`,
      );
    }
    return outcome;
  }

  private async start(
    stage: StageKind | "script",
    tool: Tool,
    args: readonly string[],
    folder: string,
    conditions: RunOptions,
  ): Promise<{ ending: ProcessResult; outcome: Outcome }> {
    const seconds = limitOf(stage, conditions);
    const { match, maxBytes, signal = this.equipment.signal, cwd = this.equipment.cwd } = conditions;
    const reader = new OutputReader(stage === "script" ? "compile" : stage);
    const env = {
      ...tool.env,
      TMPDIR: folder,
      ...(conditions.forReport || match || stage === "script" ? {} : { LLVM_DISABLE_SYMBOLIZATION: "1" }),
    };
    let matched = !match;
    const onLine = (line: string): void => {
      reader.line(line);
      matched ||= match?.test(line) ?? false;
    };
    signal.throwIfAborted();
    if (!conditions.isCheck) this.calls++;
    const ending = await runProcess(tool.path, args, { cwd, env, seconds, maxBytes, signal, onLine });
    const failures = reader.failures({ ...ending, isTestScript: stage === "script" });
    matched ||= match?.test(ending.output) ?? false;
    return { ending, outcome: { failures, matched, seconds: ending.seconds, output: ending.output } };
  }
}

export const outputIn = (folder: string): string => join(folder, "output.vmfb");

const limitOf = (
  stage: StageKind | "script",
  { seconds = Infinity, runSeconds = seconds }: RunOptions,
): number => (stage === "run" ? runSeconds : seconds);

/** A call that was stopped says nothing about a longer limit, and one that finished says nothing about a limit that it passed. */
function stillHolds({ failures, seconds, runSeconds }: Outcome, conditions: RunOptions): boolean {
  const hang = failures.find(isHang);
  const stage = hang?.stage ?? (runSeconds === undefined ? "compile" : "run");
  const isPastLimit = (stage === "run" ? (runSeconds ?? seconds) : seconds) >= limitOf(stage, conditions);
  return isPastLimit === (hang !== undefined);
}
