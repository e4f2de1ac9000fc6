import type { ShrinkOptions } from "../options.ts";

/** One model of a batch. It is plain data, because it may travel through a queue. Paths are absolute. */
export interface BatchJob extends Omit<
  ShrinkOptions,
  "output" | "test" | "match" | "jobs" | "signal" | "onEvent"
> {
  readonly name: string;
  readonly input: string;
  readonly cwd: string;
  /** The source of a regular expression. */
  readonly match?: string;
  /** Why it cannot be tried. */
  readonly fault?: string;
}

/** What the command line says for every job. A manifest or a suite's own files fill in the rest. */
export type Defaults = Omit<BatchJob, "name" | "input" | "fault">;
