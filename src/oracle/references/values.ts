import type { Tensor } from "../../tensors/tensor.ts";
import type { Pipeline } from "../../toolchains/pipeline.ts";
import type { Call, ExecuteOptions } from "../execute.ts";
import type { Failure } from "../failure.ts";
import type { Runner } from "../runner.ts";
import type { Source } from "../source.ts";

/** Says what results a program should give. Each kind of reference is one file in `references/`. */
export interface ValueReference {
  /** False if it knows only the input's own results. No edit may then change what is computed. */
  readonly handlesAnyProgram: boolean;
  /** For the report, if it is other commands: those, and their release if it is not that of the failing compiler. */
  readonly pipeline?: Pipeline;
  readonly release?: string;
  /** For the report, if it is a framework. */
  readonly framework?: FrameworkVersion;
  /** What the user should know about a result that rests on it. */
  readonly note?: string;
  /** All that its answer depends on besides the program and the inputs, for a cache key. */
  keyFor(call: Call): (string | Uint8Array)[];
  evaluate(runner: Runner, source: Source, call: Call, options: ExecuteOptions): Promise<Evaluation>;
}

export interface Evaluation {
  /** One for each result. A result that is undefined here is not compared. */
  readonly outputs: readonly (Tensor | undefined)[];
  /** Why it has no answer. */
  readonly error?: string;
  /** How its commands failed, if it is other commands. */
  readonly failures?: readonly Failure[];
  readonly seconds?: number;
  readonly runSeconds?: number;
}

export interface FrameworkVersion {
  readonly framework: string;
  readonly version: string;
}
