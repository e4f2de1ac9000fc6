import type { FailureSummary, Summary } from "../report/summary.ts";
import type { StageKind } from "../toolchains/toolchain.ts";

/** A batch's `summary.json`. Later releases may add fields. */
export interface BatchSummary extends Pick<Summary, "format" | "complete" | "calls" | "seconds"> {
  /** The bugs, those that block the most jobs first. */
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
  /** The names of the jobs that it blocks. */
  readonly jobs: readonly string[];
}

export interface JobSummary {
  readonly name: string;
  /** `error`: it could not be tried, as `error` says. */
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
}

/** Joins bugs that have one id, keeping the smaller reproducer, and ranks them. */
export function ranked(bugs: readonly Bug[]): Bug[] {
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
  return [...byId.values()].sort((a, b) => b.jobs.length - a.jobs.length || (a.id < b.id ? -1 : 1));
}

/** Whether something fails that the baseline does not account for. */
export const hasNewBugs = ({ failures, jobs }: BatchSummary): boolean =>
  failures.some(({ status }) => status === "new") ||
  jobs.some((job) => job.failures.some(({ bug }) => bug === undefined));
