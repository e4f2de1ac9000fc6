/** What is known about a finished reproducer beyond its summary. It goes into `issue.md` and `report.html`. */
import type { FrameworkCall, PythonSource } from "../toolchains/frameworks/framework-process.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import type { FrameworkVersion } from "../oracle/references/values.ts";
import type { PhaseFacts } from "../toolchains/toolchain.ts";
import type { TargetRow } from "./details.ts";
import type { FailureSummary, PrecisionLoss, Slowdown } from "./summary.ts";

export interface FilingFacts extends PhaseFacts {
  readonly targets: readonly TargetRow[];
  /** The executable that fails, as a program of its own. */
  readonly dispatch?: Document;
  /** The reproducer as a program of the framework that the model came from. */
  readonly python?: PythonReproducer;
  readonly precisionLoss?: PrecisionLoss;
  readonly secondOpinion?: SecondOpinion;
  readonly device?: string;
  readonly sides?: Pick<Slowdown, "dispatches" | "referenceDispatches">;
  readonly llvmIr?: LlvmIr;
  /** What went wrong when the scripts were run from a copy of the files that are filed. */
  readonly auditNotes?: readonly string[];
  readonly omitsPythonScript?: boolean;
}

/** The LLVM IR on which the compiler's back end fails. */
export type LlvmIr = NonNullable<FailureSummary["llvmIr"]> & { readonly text: string };

/** What the model's framework says of wrong values that another reference has shown. */
export interface SecondOpinion {
  readonly framework: FrameworkVersion;
  /** The elements that the framework holds to be wrong. The field is absent if the framework agrees with IREE. */
  readonly details?: string;
}

export interface PythonReproducer extends PythonSource {
  readonly framework: FrameworkVersion;
  readonly call: FrameworkCall;
  /** The Python that has the framework. */
  readonly path: string;
}

export function hostWarning({ host }: FilingFacts): string | undefined {
  if (!host) return undefined;
  const explicit = `--iree-llvmcpu-target-cpu=${host.cpu} --iree-llvmcpu-target-cpu-features=${host.features}`;
  return `A flag says 'host', which ties the failure to one kind of CPU.${host.cpu ? ` On another machine, use ${explicit} instead.` : " Say which CPU this machine has."}`;
}
