import { join } from "node:path";
import pLimit from "p-limit";
import { indexBy } from "../mlir-edit/ir/graph.ts";
import { redactedPatch } from "../result/patch-files.ts";
import { SUMMARY_FORMAT, type FailureSummary, type Patch } from "../result/summary.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";
import { plural } from "../system/text.ts";
import type { InstallContext } from "../toolchains/pip.ts";
import { replayBaselineBug } from "./baseline-replay.ts";
import { compareWithBaseline, type MatchedBug, type StoredBug } from "./baseline.ts";
import type { CompilerFinder } from "./compilers.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { covers, groupsOf, idAmong, type JobFailure } from "./grouping.ts";
import type { BatchJob } from "./job.ts";
import { patchFolderOf, type PatchFolders } from "./publish.ts";
import type { BatchSummary, Bug, JobSummary } from "../result/batch-summary.ts";
import type { Task, TaskResult } from "./task.ts";
import { taskId, triageAll, triageTaskOf, type Triaged } from "./triage.ts";

export interface BatchConfig {
  readonly jobs: readonly BatchJob[];
  readonly baseline?: readonly StoredBug[];
  /** The folder that holds a subfolder for each job. */
  readonly workFolder: string;
  readonly trust?: boolean;
  readonly budgetSeconds: number;
  readonly dispatcher: Dispatcher;
  readonly findCompiler: CompilerFinder;
  readonly lookup: InstallContext;
}

/** Trying the jobs may take this share of the budget, so that some is left to reduce them. */
const TRIAGE_SHARE = 0.6;

/**
 * Tries every job and sets aside the failures that an earlier batch (the baseline) has recorded. The other failures are
 * grouped by the bug that they seem to be, and one job of each group is reduced.
 */
export async function runBatch(
  config: BatchConfig,
): Promise<{ summary: Omit<BatchSummary, "failures">; bugs: StoredBug[]; patchFolders: PatchFolders }> {
  const { jobs, baseline, trust, workFolder, budgetSeconds, dispatcher, findCompiler } = config;
  const { notify, scope } = config.lookup;
  const started = performance.now();
  const deadline = (share: number): number => started + 1000 * share * budgetSeconds;
  const tasks = await pLimit(1).map(jobs, async (job) => ({
    ...(await triageTaskOf(job, findCompiler, workFolder)),
    trust,
  }));
  scope.signal.throwIfAborted();
  const triaged = await triageAll(tasks, dispatcher, deadline(TRIAGE_SHARE), notify);
  const failures = triaged.flatMap(({ task, result: { symptoms = [], opKinds = [] } }) =>
    symptoms.map((symptom) => ({ task, job: task.job, symptom, opKinds })),
  );

  const replays = await pLimit(2).map(baseline ?? [], (stored) =>
    replayBaselineBug(stored, jobs, findCompiler, scope),
  );
  const tried = new Set(triaged.filter(({ result }) => result.symptoms).map(({ task }) => task.job.name));
  const { known, fixed, unknown } = compareWithBaseline(baseline ?? [], replays, failures, tried);
  const reduced = await reduceGroups(groupsOf(unknown), known, config, deadline(1));

  const bugs = [...known, ...reduced.bugs];
  const summary = {
    format: SUMMARY_FORMAT,
    complete: reduced.complete && triaged.every(({ result }) => result.error === undefined),
    calls: replays.reduce((total, { calls }) => total + calls, dispatcher.calls),
    seconds: Math.round((performance.now() - started) / 100) / 10,
    reductions: dispatcher.reductions,
    hasBaseline: baseline !== undefined,
    fixed,
    jobs: triaged.map((each) => jobSummaryOf(each, bugs)),
  } as const;
  const patchFolders = new Map(
    triaged.flatMap(({ task, result: { patched } }) =>
      patched ? [[task.job.name, join(task.folder, patched.output)]] : [],
    ),
  );
  return { summary, bugs: bugs.map(withItsJobs), patchFolders };
}

/** Reduces the first failure of each group, and goes on with the failures that those reproducers do not cover. */
async function reduceGroups(
  groups: readonly JobFailure[][],
  earlier: readonly StoredBug[],
  config: BatchConfig,
  deadline: number,
): Promise<{ bugs: MatchedBug[]; complete: boolean }> {
  const { dispatcher } = config;
  const { notify } = config.lookup;
  if (groups.length === 0) return { bugs: [], complete: true };
  const firsts = groups.flatMap((group) => group.slice(0, 1));
  // With --all, a model's later failures are reached only by finding and removing its earlier ones. All failures of
  // such a model are therefore reduced in one task, so that this work is done once.
  const shares = [...indexBy(firsts, (each) => [each.job.all || each.job.patch ? each.task : each]).values()];
  notify(`Reducing ${plural(firsts.length, "failure")}`);
  const results = await dispatcher.runAll(
    shares.flatMap(reductionTaskOf),
    deadline,
    (task, { reproducers, error }) => {
      for (const identity of task.failures ?? []) {
        const ops = reproducers?.byIdentity[identity]?.ops;
        const outcome = ops
          ? `${plural(ops.before, "op")} -> ${ops.after}`
          : `not reduced: ${error ?? "it did not show again in time"}`;
        notify(`${task.job.name}: ${outcome}`);
      }
    },
  );
  const resultOf = (first: JobFailure | undefined): TaskResult["reproducers"] =>
    first && results[shares.findIndex((share) => share.includes(first))]?.reproducers;
  const recordOf = (first: JobFailure | undefined): FailureSummary | undefined =>
    resultOf(first)?.byIdentity[first?.symptom.identity ?? ""];

  const bugs: MatchedBug[] = [];
  const uncovered = groups.map(([first, ...others]) => {
    const [failure, output] = [recordOf(first), resultOf(first)?.output ?? ""];
    if (!first || !failure) return others;
    const id = idAmong(
      [...earlier, ...bugs].map(({ bug }) => bug),
      failure,
    );
    const bug: Bug = { ...failure, id, dir: `bugs/${id}`, status: "new", jobs: [] };
    const covered = others.filter((other) => covers(failure, other));
    bugs.push({
      bug,
      folder: join(first.task.folder, output, failure.dir),
      isTrusted: true,
      failures: [first, ...covered],
    });
    return others.filter((other) => !covered.includes(other));
  });
  const rest = await reduceGroups(
    uncovered.filter((group) => group.length > 0),
    [...earlier, ...bugs],
    config,
    deadline,
  );
  const complete = rest.complete && firsts.every((first) => recordOf(first) && resultOf(first)?.complete);
  return { bugs: [...bugs, ...rest.bugs], complete };
}

/** Makes the task that reduces these failures, which must all belong to one job. */
function reductionTaskOf(failures: readonly JobFailure[]): Task[] {
  const identities = failures.map(({ symptom }) => symptom.identity).sort();
  return failures
    .slice(0, 1)
    .map(({ task }) => ({ ...task, id: taskId(task.id, ...identities), failures: identities }));
}

function withItsJobs({ bug, folder, isTrusted, failures }: MatchedBug): StoredBug {
  const targets = [...bug.targets, ...failures.flatMap(({ symptom }) => symptom.targets)];
  return { bug: { ...bug, targets, jobs: failures.map(({ job }) => job.name) }, folder, isTrusted };
}

function jobSummaryOf({ task, result }: Triaged, bugs: readonly MatchedBug[]): JobSummary {
  const { error, symptoms = [], remainder, patched } = result;
  const failures = symptoms.map((symptom) => {
    const { stage, kind, message, targets } = symptom;
    const matched = bugs.find((each) => each.failures.some((failure) => failure.symptom === symptom));
    return {
      stage,
      kind,
      message: withoutLocalPaths(message, [task.job.cwd]),
      targets,
      bug: matched?.bug.id,
    };
  });
  const outcome = failures.length > 0 ? "fails" : "passes";
  return {
    name: task.job.name,
    outcome: error === undefined ? outcome : "error",
    error,
    failures,
    remainder,
    patch:
      patched &&
      inBatch(patched.patch, task.job, (identity) => {
        const i = symptoms.findIndex((symptom) => symptom.identity === identity);
        return failures[i]?.bug ?? failures[i]?.message ?? "a failure that only the patched model shows";
      }),
  };
}

/** Gives a job's patch the names that its files and its failures have in the batch's folder. */
function inBatch(patch: Patch, { name, cwd }: BatchJob, nameOf: (identity: string) => string): Patch {
  const { file, onnx, script, changes, left, offers } = patch;
  const pathOf = (each?: string): string | undefined => each && `${patchFolderOf(name)}/${each}`;
  const renamed = <T extends { failure: string }>(each: T): T => ({ ...each, failure: nameOf(each.failure) });
  return {
    ...redactedPatch(patch, (text) => withoutLocalPaths(text, [cwd])),
    ...{ file: pathOf(file), onnx: pathOf(onnx), script: pathOf(script) },
    ...{ changes: changes.map(renamed), left: left.map(nameOf), offers: offers?.map(renamed) },
  };
}
