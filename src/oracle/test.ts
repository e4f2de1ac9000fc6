import type { Tolerance } from "../tensors/tolerance.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import type { Call } from "./execute.ts";
import type { Outcome } from "./outcome.ts";
import { Runner, type RunOptions } from "./runner.ts";
import type { Source } from "./source.ts";

/** All that decides the outcome of running one program, apart from the limits on time and memory. */
export interface Test {
  /** The commands, with their flags and environment variables. */
  readonly pipeline: Pipeline;
  readonly source: Source;
  /** The function to run and its inputs. Without a call, the program is only compiled. */
  readonly call?: Call;
  /** Without a reference, the program's results are not checked. */
  readonly reference?: Reference;
  readonly tolerance?: Tolerance;
}

/** Says how a program should behave, such as which values it should give or what it should print. */
export interface Reference {
  /** The commands that give the correct behaviour, if the reference is another pipeline. */
  readonly pipeline?: Pipeline;
  /** All that the reference's answer depends on besides the program and the inputs, for a cache key. */
  keyFor(call: Call): (string | Uint8Array)[];
  /** Runs the test and the reference. A difference between the two is a failure in the outcome. */
  compare(runner: Runner, test: Test, options: RunOptions): Promise<Outcome>;
}
