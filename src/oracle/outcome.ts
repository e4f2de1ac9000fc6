import type { Tensor } from "../tensors/tensor.ts";
import type { Failure } from "./failure.ts";

/** What came of one attempt. */
export interface Outcome {
  /** Empty when all went well. */
  readonly failures: readonly Failure[];
  /** Whether the output had what `--match` asks for. */
  readonly matched: boolean;
  readonly seconds: number;
  /** The longest that running the module took, on either side. */
  readonly runSeconds?: number;
  /** Empty when the outcome is recalled from the journal. */
  readonly output: string;
  /** Why the reference gave no results to compare with. */
  readonly referenceFault?: string;
  /** For wrong values in a report: what they should have been. */
  readonly rightOutputs?: readonly (Tensor | undefined)[];
}
