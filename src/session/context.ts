import type { Job } from "../input/job.ts";
import type { ShrinkEvent, ShrinkOptions } from "../options.ts";
import type { Runner } from "../oracle/runner.ts";
import type { Pool } from "../system/pool.ts";
import type { Scratch } from "../system/scratch.ts";
import type { Tasks } from "../system/tasks.ts";

/** What a run shares with the others of a batch. */
export interface Membership {
  readonly pool?: Pool;
  /** Journals of other runs on the same job. */
  readonly journals?: readonly string[];
  /** An input that passes is not tried again: in a batch most do. */
  readonly triesOnce?: boolean;
}

/** What every step of one run works with. */
export interface Context {
  readonly options: ShrinkOptions;
  readonly membership: Membership;
  readonly job: Job;
  /** The result folder. */
  readonly folder: string;
  readonly lab: Runner;
  readonly scratch: Scratch;
  readonly tasks: Tasks;
  /** Aborts on an interrupt, and also when the budget runs out. Only the final check outlasts it. */
  readonly deadline: AbortSignal;
  readonly emit: (event: ShrinkEvent) => void;
}
