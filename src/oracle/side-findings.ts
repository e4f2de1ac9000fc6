import type { Module } from "../mlir-edit/module.ts";
import type { Case } from "../reduce/search/case.ts";
import { compareFailures, identityOf, type Failure } from "./failure.ts";
import type { Printer } from "./printer.ts";
import type { Source } from "./source.ts";

export interface SideFinding {
  readonly failure: Failure;
  readonly example: Case<Module>;
  readonly source: Source;
}

const MAX_FINDINGS = 10;
/** A larger example is of no use to anyone as it is. */
const MAX_BYTES = 200_000;

/** Other failures met on the way, each with the smallest valid program that showed it. */
export class SideFindings {
  private readonly findings = new Map<string, SideFinding>();
  private readonly invalid = new Set<string>();
  private readonly pursued: readonly Failure[];

  constructor(pursued: readonly Failure[]) {
    this.pursued = pursued;
  }

  get all(): SideFinding[] {
    return [...this.findings.values()];
  }

  async note(
    failures: readonly Failure[],
    example: Case<Module>,
    source: Source,
    printer?: Printer,
  ): Promise<void> {
    if (!printer || source.bytes > MAX_BYTES) return;
    // What fails at run time may do so only because of what the reduction fed it.
    for (const failure of failures.filter(({ stage }) => stage === "compile")) {
      const id = identityOf(failure);
      const known = this.findings.get(id);
      if (this.invalid.has(id) || this.pursued.some((each) => compareFailures(each, failure) !== "different"))
        continue;
      if (known ? known.source.bytes <= source.bytes : this.findings.size >= MAX_FINDINGS) continue;
      if (await printer.verifies(source)) this.findings.set(id, { failure, example, source });
      else this.invalid.add(id);
    }
  }
}
