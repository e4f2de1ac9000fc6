import { availableParallelism } from "node:os";
import { basename, resolve } from "node:path";
import { prepareJob } from "../input/job.ts";
import { LimitError } from "../mlir-edit/syntax/limits.ts";
import { ElidedError } from "../observe/validate.ts";
import type { ShrinkOptions } from "../options.ts";
import { Recordings } from "../oracle/data/recordings.ts";
import { Journal } from "../oracle/journal.ts";
import { Runner } from "../oracle/runner.ts";
import { EnvironmentError, explainFileFault, NothingFailsError, UsageError } from "../system/errors.ts";
import { Pool } from "../system/pool.ts";
import { Scratch } from "../system/scratch.ts";
import { Tasks } from "../system/tasks.ts";
import type { Context, Membership } from "./context.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { recordingsIn, ResultFolder } from "./folder.ts";

/** Sets up a run, and however `work` ends, leaves no process, lock or temporary file behind. */
export async function withContext<T>(
  options: ShrinkOptions,
  membership: Membership,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  try {
    return await open(options, membership, false, work);
  } catch (error) {
    // Splats are the last resort, because some bugs need the resources.
    if (!(error instanceof ElidedError)) throw error;
    options.onEvent?.({
      type: "notice",
      message:
        "The compiler's only complaint is that the weights were left out of the file. Using splats for them.",
    });
    return open(options, membership, true, work);
  }
}

async function open<T>(
  options: ShrinkOptions,
  membership: Membership,
  fillsElided: boolean,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const { cwd = process.cwd(), jobs = availableParallelism(), onEvent: emit = () => undefined } = options;
  const tasks = new Tasks(options.signal);
  const { signal } = tasks;
  const notify = (message: string): void => emit({ type: "notice", message });
  const warn = (message: string): void => emit({ type: "warning", message });
  let scratch: Scratch | undefined;
  let folder: ResultFolder | undefined;
  let refused = false;
  try {
    scratch = await Scratch.create();
    const job = await prepareJob(options, { iree: options.iree, cwd, notify, signal }, scratch, fillsElided);
    folder = await ResultFolder.open(
      resolve(cwd, options.output ?? defaultFolder(job.name)),
      fingerprintOf(job),
    );
    const journal = new Journal(folder.journalFile, membership.journals);
    if (journal.size > 0) notify(`Resuming: the outcomes of ${journal.size} calls are known.`);
    const recordings = new Recordings(recordingsIn(folder.path));
    const lab = new Runner({
      pool: membership.pool ?? new Pool(jobs),
      scratch,
      journal,
      recordings,
      cwd,
      signal,
      warn,
    });
    return await work({
      options,
      membership,
      job,
      lab,
      scratch,
      tasks,
      folder: folder.path,
      deadline: tasks.deadline(options.budgetSeconds),
      emit,
    });
  } catch (error) {
    refused =
      error instanceof UsageError || error instanceof NothingFailsError || error instanceof LimitError;
    options.signal?.throwIfAborted();
    throw explain(error);
  } finally {
    await tasks.end();
    await folder?.close(refused);
    await scratch?.dispose();
  }
}

const defaultFolder = (input: string): string =>
  `${input === "-" ? "stdin" : basename(input).replace(/(\.(mlir|mlirbc|onnx|txt))+$/i, "")}.shrink`;

function explain(error: unknown): unknown {
  if (error instanceof LimitError) return new UsageError(`Cannot reduce this: ${error.message}.`);
  if (error instanceof Error && error.name === "TimeoutError") {
    return new EnvironmentError(
      "The budget ran out before the input had failed once. Raise --budget, or give --timeout if it hangs.",
    );
  }
  return explainFileFault(error);
}
