import type { StageKind } from "../../toolchains/toolchain.ts";
import { detectFailures, type Failure } from "../failure.ts";
import type { ToolOutput } from "../kinds/kind.ts";
import { CrashReader } from "./crash.ts";
import { DiagnosticReader } from "./diagnostics.ts";

const PASS_HEADER = /^\/\/ -+\/\/ IR Dump Before (\S+)/;

/** Turns what one process prints, and how it ends, into its root failures. */
export class OutputReader {
  private readonly diagnostics = new DiagnosticReader();
  private readonly crash = new CrashReader();
  private pass?: string;

  constructor(private readonly stage: StageKind) {}

  line(text: string): void {
    if (this.stage === "compile") this.diagnostics.line(text);
    this.crash.line(text);
    this.pass = PASS_HEADER.exec(text)?.[1] ?? this.pass;
  }

  failures(result: Omit<ToolOutput, "stage" | "diagnostics" | "linkErrors">): Failure[] {
    const { stage, pass } = this;
    const crash = this.crash.finish(stage, result.signal);
    const failures = detectFailures({ ...result, ...this.diagnostics.finish(), stage, crash });
    return failures.map((failure) => ({ ...failure, pass }));
  }
}
