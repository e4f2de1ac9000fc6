import { statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { replay, type Replay } from "../explain/replay.ts";
import { withoutLocalPaths } from "../report/privacy.ts";
import { SUMMARY_FORMAT } from "../report/summary.ts";
import { messageOf } from "../system/errors.ts";
import { hashFile, isFile } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { splitWords } from "../system/shell.ts";
import { clip, plural } from "../system/text.ts";
import { compareWithBaseline, type StoredBug } from "./baseline.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { bugId, covers, groupsOf, type JobFailure } from "./grouping.ts";
import type { BatchJob } from "./job.ts";
import type { BatchSummary, Bug, JobSummary } from "./summary.ts";
import type { Task, TaskResult } from "./task.ts";
import type { Compilers } from "./versions.ts";

export interface BatchConfig {
  readonly jobs: readonly BatchJob[];
  readonly baseline?: readonly StoredBug[];
  /** Holds a folder for each job. */
  readonly workFolder: string;
  readonly budgetSeconds?: number;
  readonly dispatcher: Dispatcher;
  readonly compilers: Compilers;
  readonly notify: (message: string) => void;
  readonly signal: AbortSignal;
}

/** Trying the jobs may take this share of the budget, so that some is left to reduce them. */
const TRIAGE_SHARE = 0.6;

/** One run of a batch: try every job, set aside what the baseline knows, then reduce one job of each group. */
export class BatchRun {
  readonly bugs: StoredBug[] = [];
  private readonly started = performance.now();
  private readonly triageTasks = new Map<BatchJob, Task>();
  private readonly bugOf = new Map<JobFailure["symptom"], string>();
  private replayCalls = 0;
  private isComplete = true;

  constructor(private readonly config: BatchConfig) {}

  async run(): Promise<Omit<BatchSummary, "failures">> {
    const { jobs, baseline, dispatcher } = this.config;
    const results = await this.triage();
    const members = jobs.flatMap((job, i) =>
      (results[i]?.symptoms ?? []).map((symptom) => ({ job, symptom, opKinds: results[i]?.opKinds ?? [] })),
    );
    const tried = new Set(jobs.filter((_, i) => results[i]?.symptoms).map(({ name }) => name));

    const limit = pLimit(2);
    const { known, fixed, unknown } = await compareWithBaseline(baseline ?? [], members, tried, (stored) =>
      limit(() => this.replay(stored)),
    );
    for (const { bug, folder, members: covered } of known)
      this.addBug({ ...bug, status: "known" }, folder, covered);
    for (let open = groupsOf(unknown); open.length > 0;) open = await this.reduceFirstOfEach(open);

    const summaries = jobs.map((job, i) => this.summaryOf(job, results[i]));
    return {
      format: SUMMARY_FORMAT,
      complete: this.isComplete && summaries.every(({ outcome }) => outcome !== "error"),
      calls: dispatcher.calls + this.replayCalls,
      seconds: Math.round((performance.now() - this.started) / 100) / 10,
      reductions: dispatcher.reductions,
      hasBaseline: baseline !== undefined,
      fixed,
      jobs: summaries,
    };
  }

  /** Small inputs first, so that the time they leave goes to the large ones. */
  private async triage(): Promise<(TaskResult | undefined)[]> {
    const { jobs, dispatcher, notify } = this.config;
    for (const job of jobs) this.triageTasks.set(job, await this.triageTaskOf(job));
    const bytes = ({ job }: Task): number => (isFile(job.input) ? statSync(job.input).size : 0);
    const tasks = [...this.triageTasks.values()].sort((a, b) => bytes(a) - bytes(b));
    const results = new Map<Task | undefined, TaskResult>();
    await dispatcher.runAll(tasks, this.deadline(TRIAGE_SHARE), (task, result) => {
      results.set(task, result);
      const verdict =
        result.error === undefined
          ? (result.symptoms?.[0]?.message ?? "passes")
          : `cannot be tried: ${result.error}`;
      notify(
        `[${results.size}/${tasks.length}] ${task.job.name}: ${clip(verdict.replace(/\s+/g, " "), 200)}`,
      );
    });
    return jobs.map((job) => results.get(this.triageTasks.get(job)));
  }

  /** The task that tries a job. Its id changes with the job, the compiler, the input and any file that is named by an absolute path. */
  private async triageTaskOf(job: BatchJob): Promise<Task> {
    const { compilers, workFolder, signal } = this.config;
    try {
      const { version, stamp } = await compilers.of(job);
      const named = [...splitWords(job.run ?? "", "--run"), ...(job.command ?? [])].map((word) =>
        word.replace(/^.*[=@]/, ""),
      );
      const files = await Promise.all(
        [job.input, ...named.filter((path) => path.startsWith("/") && path !== job.command?.[0])]
          .filter(isFile)
          .map(hashFile),
      );
      const id = hashOf(JSON.stringify({ ...job, budgetSeconds: undefined }), version, stamp, ...files).slice(
        0,
        16,
      );
      return { id, job, version, folder: join(workFolder, id) };
    } catch (error) {
      signal.throwIfAborted();
      return {
        id: hashOf(job.name),
        job: { ...job, fault: messageOf(error) },
        version: "",
        folder: workFolder,
      };
    }
  }

  /** Returns the members that the reproducers do not explain, still in their groups. */
  private async reduceFirstOfEach(groups: readonly JobFailure[][]): Promise<JobFailure[][]> {
    const { dispatcher, notify } = this.config;
    const tasks = groups
      .flatMap((group) => group.slice(0, 1))
      .map(({ job, symptom }) => {
        const triageTask = this.triageTasks.get(job) as Task;
        return {
          ...triageTask,
          id: hashOf(triageTask.id, symptom.identity).slice(0, 16),
          failure: symptom.identity,
        };
      });
    notify(`Reducing ${plural(tasks.length, "failure")}`);
    const results = await dispatcher.runAll(tasks, this.deadline(1), ({ job }, { reduced, error }) => {
      notify(
        `${job.name}: ${reduced ? `${plural(reduced.failure.ops.before, "op")} -> ${reduced.failure.ops.after}` : `not reduced: ${error}`}`,
      );
    });
    return groups
      .map((group, i) => {
        const { failure, complete, output = "" } = results[i]?.reduced ?? {};
        this.isComplete &&= complete ?? false;
        if (!failure) return group.slice(1);
        const covered = group.filter((member, position) => position === 0 || covers(failure, member));
        const id = bugId(failure);
        this.addBug(
          { ...failure, id, dir: `bugs/${id}`, status: "new", jobs: [] },
          join(tasks[i]?.folder ?? "", output, failure.dir),
          covered,
        );
        return group.filter((member) => !covered.includes(member));
      })
      .filter((rest) => rest.length > 0);
  }

  private addBug(bug: Bug, folder: string | undefined, members: readonly JobFailure[]): void {
    for (const { symptom } of members) this.bugOf.set(symptom, bug.id);
    const targets = [...bug.targets, ...members.flatMap(({ symptom }) => symptom.targets)];
    this.bugs.push({ bug: { ...bug, targets, jobs: members.map(({ job }) => job.name) }, folder });
  }

  private async replay({ bug, folder }: StoredBug): Promise<Replay["fares"]> {
    const { jobs, compilers, signal } = this.config;
    const job = jobs.find(({ name }) => bug.jobs.includes(name)) ?? jobs[0];
    if (folder === undefined || !job) return "not comparable";
    try {
      const { fares, calls } = await replay(bug, folder, (await compilers.of(job)).tool, signal);
      this.replayCalls += calls;
      return fares;
    } catch {
      // If the baseline's folder is damaged, the outcomes of its jobs decide whether the bug is fixed.
      signal.throwIfAborted();
      return "not comparable";
    }
  }

  private summaryOf(
    { name, cwd }: BatchJob,
    { symptoms = [], error }: TaskResult = { calls: 0 },
  ): JobSummary {
    const failures = symptoms.map((symptom) => {
      const { stage, kind, message, targets } = symptom;
      return {
        stage,
        kind,
        message: withoutLocalPaths(message, [cwd]),
        targets,
        bug: this.bugOf.get(symptom),
      };
    });
    return {
      name,
      outcome: error !== undefined ? "error" : failures.length > 0 ? "fails" : "passes",
      error,
      failures,
    };
  }

  private deadline(share: number): number {
    return this.started + 1000 * share * (this.config.budgetSeconds ?? Infinity);
  }
}
