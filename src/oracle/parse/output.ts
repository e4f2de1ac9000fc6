import type { ProcessResult } from "../../system/process.ts";
import { clip } from "../../system/text.ts";
import type { Failure, StageKind } from "../failure.ts";
import { CrashReader } from "./crash.ts";
import { DiagnosticReader } from "./diagnostics.ts";
import { normalize } from "./normalize.ts";
import { runtimeStatus } from "./runtime-status.ts";

const PASS_HEADER = /^\/\/ -+\/\/ IR Dump Before (\S+)/;

type End = Pick<ProcessResult, "exitCode" | "signal" | "exceeded" | "output">;

/** Turns what one process prints, and how it ends, into its root failures. */
export class OutputReader {
  private readonly diagnostics = new DiagnosticReader();
  private readonly crash = new CrashReader();
  private readonly stage: StageKind;
  private pass?: string;

  constructor(stage: StageKind) {
    this.stage = stage;
  }

  line(text: string): void {
    if (this.stage === "compile") this.diagnostics.line(text);
    this.crash.line(text);
    this.pass = PASS_HEADER.exec(text)?.[1] ?? this.pass;
  }

  failures(result: End): Failure[] {
    return this.classify(result).map((failure) => ({ ...failure, pass: this.pass }));
  }

  private classify({ exitCode, signal, exceeded, output }: End): Failure[] {
    const { stage } = this;
    if (exceeded === "time")
      return [plainFailure(stage, stage === "run" ? "runtime-hang" : "hang", "does not finish in time")];
    if (exceeded === "memory" || (signal && /out of memory|std::bad_alloc/.test(output))) {
      return [plainFailure(stage, "memory", "uses too much memory")];
    }
    if (exitCode === 0) return [];
    // Errors before a crash are not listed: whether they get printed in time depends on the threads.
    if (signal) return [this.crash.failure(stage, signal)];
    const found = stage === "run" ? [runtimeStatus(output) ?? []].flat() : this.diagnostics.finish();
    if (found.length > 0) return found;
    if (this.crash.isEvident) return [this.crash.failure(stage, "a signal")];

    const last = clip(output.trim().split("\n").at(-1) ?? "", 300);
    const message = `exit status ${exitCode}${last && `: ${last}`}`;
    return [
      {
        ...plainFailure(stage, stage === "run" ? "runtime-error" : "diagnostic", message),
        key: `${exitCode} ${normalize(last)}`,
      },
    ];
  }
}

export function plainFailure(stage: StageKind, kind: Failure["kind"], message: string): Failure {
  return { stage, kind, key: message, message, details: message, locations: [] };
}
