import type { JobOptions } from "../input/job.ts";

/**
 * A batch job is one model of a batch. It is plain data, because it may travel through a queue. Its paths are absolute.
 */
export interface BatchJob extends Omit<
  JobOptions,
  "output" | "test" | "match" | "jobs" | "signal" | "onEvent" | "confirm" | "trust"
> {
  readonly name: string;
  readonly input: string;
  readonly cwd: string;
  /** The source of a regular expression. */
  readonly match?: string;
  /** The command was read from a suite's log, and not given by the user. */
  readonly isCommandFromLog?: true;
  /** The job is a compile that was seen to fail in a script. */
  readonly hasFailed?: boolean;
  /** The reason why the job cannot be tried, if it cannot. */
  readonly fault?: string;
}

/** The defaults are what the command line sets for every job. A manifest or a suite's own files fill in the rest. */
export type Defaults = Omit<BatchJob, "name" | "input" | "fault">;
