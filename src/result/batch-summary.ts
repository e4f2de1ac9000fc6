import type { FailureSummary, Summary } from "./summary.ts";
import type { StageKind } from "../toolchains/toolchain.ts";

/** A batch's `summary.json`. Later releases may add fields. */
export interface BatchSummary extends Pick<Summary, "format" | "complete" | "calls" | "seconds"> {
  /** The bugs, sorted by how many jobs a fix would unblock and then by how many jobs they block, the most first. */
  readonly failures: readonly Bug[];
  /** The bugs of the baseline that are gone. */
  readonly fixed: readonly Bug[];
  readonly jobs: readonly JobSummary[];
  /** How many reductions were run. */
  readonly reductions: number;
  readonly hasBaseline: boolean;
}

export interface Bug extends FailureSummary {
  readonly id: string;
  readonly status: "new" | "known" | "fixed";
  /** The names of the jobs that the bug blocks. */
  readonly jobs: readonly string[];
  /** The number of those jobs that would pass once the bug is fixed. This is set only with `--all`. */
  readonly unblocks?: number;
}

export interface JobSummary {
  readonly name: string;
  /** The outcome `error` means that the job could not be tried. The field `error` then gives the reason. */
  readonly outcome: "passes" | "fails" | "error";
  readonly error?: string;
  /** A failure has no `bug` if it could not be reduced. */
  readonly failures: readonly {
    readonly stage: StageKind;
    readonly kind: FailureSummary["kind"];
    readonly message: string;
    readonly targets: readonly string[];
    readonly bug?: string;
  }[];
  readonly remainder?: Summary["remainder"];
  /** What `--patch` has done. A failure is named by its bug's id here. */
  readonly patch?: Summary["patch"];
}

/** Merges bugs that have the same id, keeping the smaller reproducer, and sorts them by how many jobs they affect. */
export function ranked(bugs: readonly Bug[], jobs: readonly JobSummary[] = []): Bug[] {
  const byId = new Map<string, Bug>();
  for (const bug of bugs) {
    const other = byId.get(bug.id) ?? bug;
    const union = (pick: (each: Bug) => readonly string[]): string[] => [
      ...new Set([...pick(other), ...pick(bug)]),
    ];
    const status = other.status === "known" ? "known" : bug.status;
    byId.set(bug.id, {
      ...(bug.ops.after < other.ops.after ? bug : other),
      status,
      jobs: union(({ jobs }) => jobs).sort(),
      targets: union(({ targets }) => targets),
    });
  }
  const cleared = jobs.filter(({ remainder }) => remainder === "passes");
  const unblocks = (id: string): number | undefined =>
    jobs.some(({ remainder }) => remainder)
      ? cleared.filter(({ failures }) => failures.length > 0 && failures.every(({ bug }) => bug === id))
          .length
      : undefined;
  return [...byId.values()]
    .map((bug) => ({ ...bug, unblocks: unblocks(bug.id) }))
    .sort(
      (a, b) =>
        (b.unblocks ?? 0) - (a.unblocks ?? 0) || b.jobs.length - a.jobs.length || (a.id < b.id ? -1 : 1),
    );
}

/** Whether something fails that the baseline does not account for. */
export const hasNewBugs = ({ failures, jobs }: BatchSummary): boolean =>
  failures.some(({ status }) => status === "new") ||
  jobs.some((job) => job.failures.some(({ bug }) => bug === undefined));

/** Formats a bug's number of jobs for a table cell, such as "3", or with `--all` "3 (unblocks 1)". */
export const jobCount = ({ jobs, unblocks }: Bug): string =>
  `${jobs.length}${unblocks === undefined ? "" : ` (unblocks ${unblocks})`}`;

export const isBatchSummary = (summary: Summary | BatchSummary): summary is BatchSummary => "jobs" in summary;
