import { availableParallelism } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { LimitError } from "./mlir-edit/limits.ts";
import { printSubject } from "./mlir-edit/subject.ts";
import type { ShrinkOptions } from "./options.ts";
import { Journal } from "./oracle/journal.ts";
import { Lab } from "./oracle/lab.ts";
import { SideFindings } from "./oracle/side-findings.ts";
import { ResultFolder } from "./report/folder.ts";
import { folderName } from "./report/names.ts";
import { recipeFor, withRunLine } from "./report/recipe.ts";
import { Results } from "./report/results.ts";
import type { Summary } from "./report/summary.ts";
import type { Context } from "./steps/context.ts";
import { deliver } from "./steps/deliver.ts";
import { fingerprintOf } from "./steps/fingerprint.ts";
import { prepareJob } from "./steps/job.ts";
import { load } from "./steps/load.ts";
import { observe } from "./steps/observe.ts";
import { refuseBrokenInput } from "./steps/refusals.ts";
import { EnvironmentError, explainFileFault, NothingFailsError, UsageError } from "./system/errors.ts";
import { Pool } from "./system/pool.ts";
import { Scratch } from "./system/scratch.ts";
import { Tasks } from "./system/tasks.ts";

export interface ShrinkResult {
  /** The result folder's absolute path. */
  readonly folder: string;
  readonly summary: Summary;
}

/**
 * Reduces a failing program to one reproducer for each of its distinct failures.
 * Rejects with a `UsageError` for bad input, and with a `NothingFailsError` if there is no failure.
 */
export async function shrink(options: ShrinkOptions): Promise<ShrinkResult> {
  const started = performance.now();
  const { cwd = process.cwd(), jobs = availableParallelism(), onEvent: emit = () => undefined } = options;
  const tasks = new Tasks(options.signal);
  const { signal } = tasks;
  let scratch: Scratch | undefined;
  let folder: ResultFolder | undefined;
  let refused = false;
  try {
    scratch = await Scratch.create();
    const notify = (message: string): void => emit({ type: "notice", message });
    const job = await prepareJob(options, { iree: options.iree, cwd, notify, signal }, scratch);
    folder = await ResultFolder.open(
      resolve(cwd, options.output ?? defaultFolder(job.name)),
      fingerprintOf(job),
    );
    const journal = new Journal(folder.journalFile);
    if (journal.size > 0) notify(`Resuming: the outcomes of ${journal.size} calls are known.`);
    const warn = (message: string): void => emit({ type: "warning", message });
    const lab = new Lab({ pool: new Pool(jobs), scratch, journal, cwd, signal, warn });
    const context = {
      options,
      job,
      lab,
      scratch,
      tasks,
      deadline: tasks.deadline(options.budgetSeconds),
      emit,
    };
    return { folder: folder.path, summary: await reduceAll(context, folder.path, started) };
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

async function reduceAll(context: Context, path: string, started: number): Promise<Summary> {
  const { job, lab, scratch, tasks, options } = context;
  const loading = tasks.track(load(context));
  const [{ sightings, targets }, loaded] = await Promise.all([
    tasks.track(observe(context, loading)),
    loading,
  ]);
  const failures = sightings.map(({ failure }) => failure);
  refuseBrokenInput(context, failures, loaded);

  const results = await Results.in(path, {
    targets,
    progress: () => ({ calls: lab.calls, seconds: Math.round((performance.now() - started) / 100) / 10 }),
    localFolders: [scratch.root, job.search.cwd, dirname(job.path), dirname(job.tool.path)],
  });
  const sideFindings = new SideFindings(failures);
  let unfinished = sightings.length;
  const width = (): number => Math.ceil(lab.equipment.pool.jobs / unfinished);
  const completed = await Promise.all(
    sightings.map((sighting, position) => {
      const dir = folderName(position, sighting.target.name, sighting.failure);
      return tasks.track(
        deliver(context, { dir, sighting, loaded, results, sideFindings, width }).finally(() => unfinished--),
      );
    }),
  ).finally(() => results.finish(false));

  for (const { failure, example } of sideFindings.all) {
    const document = printSubject(example.program, loaded.style);
    const recipe = recipeFor(
      { setup: { tool: job.tool, flags: example.flags } },
      document.text,
      job.search.cwd,
    );
    await results.addSideFinding(failure, withRunLine(document, recipe));
  }
  const summary = await results.finish(completed.every(Boolean));
  options.signal?.throwIfAborted();
  return summary;
}

const defaultFolder = (input: string): string =>
  `${input === "-" ? "stdin" : basename(input).replace(/(\.(mlir|mlirbc|onnx|txt))+$/i, "")}.shrink`;

function explain(error: unknown): unknown {
  if (error instanceof LimitError) return new UsageError(`Cannot reduce this: ${error.message}.`);
  if (error instanceof Error && error.name === "TimeoutError") {
    return new EnvironmentError("The budget ran out before the input had failed once. Raise --budget.");
  }
  return explainFileFault(error);
}
