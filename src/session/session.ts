import { basename, join, resolve } from "node:path";
import type { ShrinkEvent } from "../events.ts";
import type { Job } from "../input/job.ts";
import type { ShrinkOptions } from "../options.ts";
import { Recordings } from "../oracle/data/recordings.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner, type RunnerConfig } from "../oracle/runner.ts";
import { VerdictCache } from "../oracle/verdict-cache.ts";
import { isFile } from "../system/files.ts";
import { availableCores, Pool } from "../system/pool.ts";
import { withInnerScope, type Scope } from "../system/scope.ts";
import { keepEditedFiles } from "./edits.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { journalIn, lockResultFolder, recordingsIn } from "./folder.ts";

/** The services that the steps of one run share. */
export interface Session {
  readonly scope: Scope;
  /** The result folder, locked until the scope ends. */
  readonly folder: string;
  /** Whether an earlier run left results in the folder. */
  readonly hasEarlierResults?: boolean;
  readonly runner: Runner;
  readonly recordings: Recordings;
  readonly emit: (event: ShrinkEvent) => void;
  readonly notify: (message: string) => void;
  readonly warn: (message: string) => void;
}

export interface SessionOptions extends Pick<ShrinkOptions, "output" | "jobs" | "onEvent"> {
  /** The cores and memory that tools may use. All runs of a batch share one pool. */
  readonly pool?: Pool;
  /** Files with the test outcomes of other runs on the same model, so that this run need not repeat those tests. */
  readonly journals?: readonly string[];
}

/** Locks the result folder, and picks up what an earlier run of the same job left there. */
export async function openSession(job: Job, scope: Scope, options: SessionOptions): Promise<Session> {
  const { output = defaultFolder(job.input.name), jobs = availableCores(), pool = new Pool(jobs) } = options;
  const { cwd } = job.lookup;
  const { emit, notify, warn } = noticesOf(options.onEvent);
  const folder = resolve(cwd, output);
  await lockResultFolder(folder, fingerprintOf(job), scope);
  await keepEditedFiles(folder, notify);
  const journal = new Journal(journalIn(folder), options.journals);
  if (journal.size > 0) notify(`Resuming: the outcomes of ${journal.size} calls are known.`);
  // A stored verdict does not say whether the tool's output matched a pattern, so `--match` cannot use the cache.
  const verdicts = process.env.MLIR_SHRINK_NO_VERDICT_CACHE || job.match ? undefined : new VerdictCache();
  // Another run may be pruning the cache at the same time, which is as good.
  scope.defer(() => verdicts?.prune().catch(() => undefined));
  const runner = new Runner({ scope, pool, journal, verdicts, cwd, match: job.match, warn });
  const recordings = new Recordings(recordingsIn(folder));
  const hasEarlierResults = isFile(join(folder, "summary.json"));
  return { scope, folder, hasEarlierResults, runner, recordings, emit, notify, warn };
}

/** Runs `work` in a nested session, which `stop` can end early and whose runner has the settings in `changes`. */
export function withInnerSession<T>(
  session: Session,
  stop: AbortSignal,
  changes: Partial<RunnerConfig>,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  return withInnerScope(session.scope, stop, (scope) =>
    work({ ...session, scope, runner: session.runner.with({ ...changes, scope }) }),
  );
}

export const noticesOf = (
  emit: Session["emit"] = () => undefined,
): Pick<Session, "emit" | "notify" | "warn"> => ({
  emit,
  notify: (message) => emit({ type: "notice", message }),
  warn: (message) => emit({ type: "warning", message }),
});

const defaultFolder = (input: string): string =>
  `${input === "-" ? "stdin" : basename(input).replace(/(\.(mlir|mlirbc|onnx|txt))+$/i, "")}.shrink`;
