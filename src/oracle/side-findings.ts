import { isExcerptOf } from "../mlir-edit/ir/excerpt.ts";
import type { Module } from "../mlir-edit/module.ts";
import { commandWordsOf, isGeneric, type Case } from "../reduce/search/case.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import { identityOf, isSameFailure, type Failure } from "./failure.ts";
import type { Printer } from "./printer.ts";
import type { Source } from "./source.ts";

/** A candidate that showed some other failure than the wanted one. */
interface Example {
  readonly module: Module;
  readonly pipeline: Pipeline;
  readonly source: Source;
}

export interface SideFinding extends Example {
  readonly failure: Failure;
}

const MAX_FINDINGS = 10;
/** Side findings are not reduced, so an example that is larger than this would be of no use to anyone. */
const MAX_BYTES = 200_000;

/**
 * Whether the candidate is only an excerpt of the input, with the same flags. A failure of such a candidate belongs to
 * the model, because no other edit and no dropped flag can have caused it.
 */
export const isPartOfInput = (candidate: Case<Module>, input: Case<Module>): boolean =>
  isGeneric(candidate) &&
  isGeneric(input) &&
  commandWordsOf(candidate).join() === commandWordsOf(input).join() &&
  isExcerptOf(input.program, candidate.program);

/**
 * Collects the model's other failures that the reduction comes across, each with the smallest valid program that showed
 * it.
 */
export class SideFindings {
  private readonly findings = new Map<string, SideFinding>();
  private readonly invalid = new Set<string>();

  private readonly reduced: Failure[] = [];

  get all(): SideFinding[] {
    return [...this.findings.values()].filter(({ failure }) => !this.isReduced(failure));
  }

  /** Leaves out a failure that gets a reproducer of its own. */
  exclude(failure: Failure): void {
    this.reduced.push(failure);
  }

  private isReduced(failure: Failure): boolean {
    return this.reduced.some((each) => isSameFailure(each, failure, "other-stack"));
  }

  async add(failures: readonly Failure[], example: Example, printer?: Printer): Promise<void> {
    const { source } = example;
    if (!printer || source.bytes > MAX_BYTES) return;
    // Failures at run time are skipped, because they may be caused by the inputs that the reduction supplied.
    for (const failure of failures.filter(({ stage }) => stage === "compile")) {
      const id = identityOf(failure);
      const known = this.findings.get(id);
      if (this.invalid.has(id) || this.isReduced(failure)) continue;
      if (known ? known.source.bytes <= source.bytes : this.findings.size >= MAX_FINDINGS) continue;
      if (await printer.verifies(source)) this.findings.set(id, { ...example, failure });
      else this.invalid.add(id);
    }
  }
}
