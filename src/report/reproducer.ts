import type { Document } from "../mlir-edit/syntax/blobs.ts";
import type { Failure } from "../oracle/failure.ts";
import type { Recipe } from "../verify/recipe.ts";
import type { Dataflow, Findings, ProgressPoint } from "./findings.ts";
import type { ScriptFacts } from "./script.ts";
import type { FailureSummary } from "./summary.ts";

/** One failure's folder, at any stage of its reduction. */
export interface Reproducer {
  readonly summary: FailureSummary;
  readonly failure: Failure;
  readonly recipe: Recipe;
  readonly facts: ScriptFacts;
  /** With its RUN line. */
  readonly document: Document;
  readonly output: string;
}

/** What is added to it at the end. */
export interface Dossier {
  readonly findings: Findings;
  readonly progress: readonly ProgressPoint[];
  readonly dataflow?: Dataflow;
  readonly dispatch?: Document;
  /** What the compiler says to `--version`. */
  readonly version: string;
}
