/**
 * A task is a unit of work that a batch hands to this process or to a worker: either trying a job, or reducing some of
 * its failures. A task and its result are both plain data.
 */
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Driver } from "../driver.ts";
import { findFailures, type Found } from "../find/find.ts";
import type { Blocker } from "../find/finder.ts";
import { prepare, type Job } from "../input/job.ts";
import type { LoadedInput } from "../input/load.ts";
import { passesWhenRepeated } from "../input/script/compile.ts";
import type { Consent } from "../input/trust.ts";
import { kindOf } from "../mlir-edit/ir/traits.ts";
import { blamedKind, significantKinds } from "../mlir-edit/module.ts";
import { validateOptions } from "../options.ts";
import { blameIn } from "../oracle/blame.ts";
import { identityOf, type Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { patchModel } from "../patch/patch.ts";
import { ResultStore } from "../result/store.ts";
import type { FailureSummary, Patch, Summary } from "../result/summary.ts";
import { journalIn } from "../session/folder.ts";
import { openSession, type Session } from "../session/session.ts";
import { shrinkFinding } from "../shrink.ts";
import { CannotTellError, messageOf, NoMatchError, NothingFailsError } from "../system/errors.ts";
import { isFile, stampsOfFiles, type Stamps } from "../system/files.ts";
import type { Pool } from "../system/pool.ts";
import { withScope, type ScopeOptions } from "../system/scope.ts";
import type { BatchJob } from "./job.ts";

export interface Task {
  /** The id is equal for the same work on the same input with the same compiler. */
  readonly id: string;
  readonly job: BatchJob;
  /** All tasks of one job share this folder, and read each other's journals in it. */
  readonly folder: string;
  /** The identities of the failures to reduce. Without them, the job is only tried. */
  readonly failures?: readonly string[];
  /** The version of the compiler that the task is meant for. */
  readonly version: string;
  readonly budgetSeconds?: number;
  /** `--trust` is not part of the job, so that adding it repeats no work. */
  readonly trust?: boolean;
}

/** A symptom describes one failure of one job. */
export interface Symptom extends Pick<Failure, "stage" | "kind" | "key" | "message" | "symbols" | "frames"> {
  readonly identity: string;
  readonly targets: readonly string[];
  /** The kind of op that the failure's location points at. */
  readonly blamed?: string;
  readonly hasStack: boolean;
  readonly seconds: number;
}

export interface TaskResult {
  readonly calls: number;
  /** Why the task could not be done. */
  readonly error?: string;
  /**
   * A stamp (file metadata that changes when the file does) for each of the user's files that a tool has read. The
   * task's stored result can be reused only while no stamp changes.
   */
  readonly stamps?: Stamps;
  readonly symptoms?: readonly Symptom[];
  readonly opKinds?: readonly string[];
  readonly remainder?: Summary["remainder"];
  /** The job's patch, which names each failure by its identity. `output` is the folder that has the patch's files. */
  readonly patched?: { readonly patch: Patch; readonly output: string };
  /**
   * The outcome of a reduction. `byIdentity` has the record of each failure, and `output` is the name of the result
   * folder within the task's folder.
   */
  readonly reproducers?: {
    readonly byIdentity: Readonly<Record<string, FailureSummary | undefined>>;
    readonly complete: boolean;
    readonly output: string;
  };
}

export interface TaskResources extends Pick<Consent, "confirm">, Pick<ScopeOptions, "batch"> {
  readonly pool?: Pool;
  readonly jobs?: number;
  readonly signal?: AbortSignal;
  /** The number of this attempt. Each attempt has its own folder, in case a worker presumed dead is still writing. */
  readonly attempt?: number;
}

/** Does one task. An error becomes part of the result, so the promise rejects only when `signal` aborts. */
export async function perform(
  task: Task,
  { pool, jobs, signal, confirm, batch, attempt = 0 }: TaskResources,
): Promise<TaskResult> {
  const { job, folder, budgetSeconds, trust } = task;
  if (job.fault !== undefined) return { calls: 0, error: job.fault };
  const journals = existsSync(folder)
    ? readdirSync(folder)
        .map((name) => journalIn(join(folder, name)))
        .filter(isFile)
    : [];
  let calls = (): number => 0;
  let stamps: Stamps | undefined;
  try {
    const match = job.match === undefined ? undefined : new RegExp(job.match, "m");
    const options = validateOptions({
      ...job,
      match,
      jobs,
      signal,
      budgetSeconds,
      trust,
      confirm,
      output: join(folder, `${task.id}-${attempt}`),
    });
    const result = await withScope({ ...options, batch }, async (scope) => {
      scope.defer(() => void (stamps = stampsOfFiles(scope.mirror.filesRead())));
      const prepared = await prepare({ ...options, provenance: job.provenance }, scope);
      const session = await openSession(prepared, scope, { ...options, pool, journals });
      calls = () => session.runner.calls;
      const found = await findFailures(prepared, session);
      const matched = found.blockers.filter(({ finding }) => !finding.failure.isUnmatched);
      if (!task.failures)
        return {
          ...triage(matched, found.input),
          remainder: found.remainder,
          patched: await patchJob(found, prepared, session),
        };
      const wanted = task.failures.flatMap(
        (identity) => matched.find((each) => identityOfBlocker(each) === identity) ?? [],
      );
      if (wanted.length === 0) return { error: "it no longer fails as it did when it was first tried" };
      return reduceBlockers(wanted, found, prepared, session);
    });
    return { ...result, calls: calls(), stamps };
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof NothingFailsError) || error instanceof CannotTellError || task.failures)
      return { calls: calls(), error: messageOf(error) };
    return job.hasFailed && !(error instanceof NoMatchError)
      ? { calls: calls(), error: passesWhenRepeated(job.name) }
      : { calls: calls(), symptoms: [], stamps };
  }
}

async function patchJob(found: Found, job: Job, session: Session): Promise<TaskResult["patched"]> {
  const record = job.patch ? await patchModel(job, session, found) : undefined;
  const patch = record?.((finding) =>
    identityOfBlocker(found.blockers.find((each) => each.finding === finding) ?? { finding }),
  );
  return patch && { patch, output: basename(session.folder) };
}

async function reduceBlockers(
  blockers: readonly Blocker[],
  found: Found,
  job: Job,
  session: Session,
): Promise<Omit<TaskResult, "calls">> {
  const driver = new Driver(job, session, await ResultStore.open(job, session), shrinkFinding);
  await driver.addInput({ ...found, failures: [] });
  for (const blocker of blockers) await driver.addBlocker(blocker, found.input);
  const { failures, complete } = await driver.finish({ input: found.input });
  if (failures.length === 0) return { error: "the budget ran out" };
  const byIdentity = Object.fromEntries(
    blockers.map((each) => [identityOfBlocker(each), driver.summaryOf(each.finding)]),
  );
  return { reproducers: { byIdentity, complete, output: basename(session.folder) } };
}

/**
 * Returns a string that distinguishes one failure of a model from its other failures. The string may include the kind
 * of the failing op, because with `--all` a model can show the same message on different ops.
 */
const identityOfBlocker = ({
  finding: { failure, part },
  pattern,
}: Pick<Blocker, "finding" | "pattern">): string =>
  identityOf(failure) +
  (part && pattern && rulesOf(failure).grouping !== "key" ? ` ${kindOf(pattern.anchor)}` : "");

function triage(blockers: readonly Blocker[], { program }: LoadedInput): Omit<TaskResult, "calls"> {
  const symptoms = blockers.map((blocker): Symptom => {
    const { failure, seconds, part } = blocker.finding;
    const { stage, kind, key, message, symbols, frames = [] } = failure;
    const blamed =
      program && rulesOf(failure).grouping === "op"
        ? blamedKind(program, (part?.blame ?? blameIn(failure, program, "as-written")).ops)
        : undefined;
    return {
      stage,
      kind,
      key,
      message,
      symbols,
      frames,
      identity: identityOfBlocker(blocker),
      targets: [...blocker.targets],
      blamed,
      hasStack: frames.length > 1,
      seconds,
    };
  });
  return { symptoms, opKinds: program && significantKinds(program) };
}
