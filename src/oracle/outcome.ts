import type { Failure } from "./failure.ts";

/** What came of one attempt. */
export interface Outcome {
  /** Empty when all went well. */
  readonly failures: readonly Failure[];
  /** Whether the output had what `--match` asks for. */
  readonly matched: boolean;
  readonly seconds: number;
  /** Empty when the outcome is recalled from the journal. */
  readonly output: string;
}
