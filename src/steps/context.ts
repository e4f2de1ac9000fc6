import type { ShrinkEvent, ShrinkOptions } from "../options.ts";
import type { Lab } from "../oracle/lab.ts";
import type { Scratch } from "../system/scratch.ts";
import type { Tasks } from "../system/tasks.ts";
import type { Job } from "./job.ts";

/** What every step of one run works with. */
export interface Context {
  readonly options: ShrinkOptions;
  readonly job: Job;
  readonly lab: Lab;
  readonly scratch: Scratch;
  readonly tasks: Tasks;
  /** Aborts on an interrupt, and also when the budget runs out. Only the final check outlasts it. */
  readonly deadline: AbortSignal;
  readonly emit: (event: ShrinkEvent) => void;
}
