import type { Program } from "../mlir-edit/ir.ts";
import { opsAt } from "../mlir-edit/locations.ts";
import { print, type Style } from "../mlir-edit/print.ts";
import type { Case, Clues, Question, Verdict } from "../reduce/case.ts";
import { likeness, type Failure } from "./failure.ts";
import { canTrace, failingPass } from "./failing-pass.ts";
import { isHang, type Conditions, type Lab, type Setup } from "./lab.ts";
import type { Outcome } from "./outcome.ts";
import type { Printer } from "./printer.ts";
import type { SideFindings } from "./side-findings.ts";
import { CANDIDATE_FILE, fromDocument, type Source } from "./source.ts";

export interface Brief {
  readonly wanted: Failure;
  readonly setup: Setup;
  readonly conditions: Conditions;
  readonly style: Style;
  readonly printer?: Printer;
  readonly sideFindings: SideFindings;
}

/** Decides whether a candidate shows the wanted failure. */
export class Judge {
  /** Whether a crash with another stack counts, if it is in the same pass. See `loosen`. */
  private trustsPass = false;
  private metOtherStack = false;
  private readonly lab: Lab;
  private readonly brief: Brief;

  constructor(lab: Lab, brief: Brief) {
    this.lab = lab;
    this.brief = brief;
  }

  async test(candidate: Case, question: Question): Promise<Verdict> {
    const { printer, conditions, sideFindings } = this.brief;
    const { signal } = question;
    const source = this.sourceOf(candidate);
    const outcome = await this.lab.attempt(this.setupOf(candidate), source, { ...conditions, signal });
    const [first] = outcome.failures;
    if (!first) return { kind: "passes" };
    const seen = await this.findWanted(outcome, candidate, question);
    if (!seen && isHang(first)) return { kind: "out-of-time" };
    if (!seen) {
      const note = async (): Promise<void> => {
        this.metOtherStack ||= likeness(this.brief.wanted, first) === "other-stack";
        await sideFindings.note(outcome.failures, candidate, source, printer);
      };
      return { kind: "different", note };
    }
    if (printer && !(await printer.verifies(source, signal))) return { kind: "invalid" };
    return { kind: "same", clues: this.cluesFrom(seen, candidate.program) };
  }

  /**
   * A bug that corrupts the IR crashes wherever that is next read, which moves as the program shrinks. Taking such
   * crashes on the word of the failing pass is safe only at the end, when no other bug can be left in the program.
   * Returns whether that could change any verdict.
   */
  loosen(): boolean {
    if (this.trustsPass || !this.metOtherStack) return false;
    return (this.trustsPass = true);
  }

  get conditions(): Conditions {
    return this.brief.conditions;
  }

  sourceOf({ program }: Case): Source {
    return fromDocument(print(program, this.brief.style));
  }

  setupOf({ flags }: Case): Setup {
    return { ...this.brief.setup, flags };
  }

  /** The failure of an outcome that is, or after `loosen` may be, the wanted one. */
  recognize({ failures, matched }: Outcome): Failure | undefined {
    return matched
      ? failures.find((failure) => likeness(this.brief.wanted, failure) !== "different")
      : undefined;
  }

  private async findWanted(
    outcome: Outcome,
    candidate: Case,
    { parent, signal }: Question,
  ): Promise<Failure | undefined> {
    const seen = this.recognize(outcome);
    const match = seen && likeness(this.brief.wanted, seen);
    if (!seen || match === "same") return seen;
    if (match === "other-stack" && !this.trustsPass) return undefined;
    const isTraceable = seen.stage === "compile" && canTrace(this.sourceOf(parent));
    if (!isTraceable) return match === "similar-stack" ? seen : undefined;
    const passOf = (subject: Case): Promise<string | undefined> =>
      failingPass(this.lab, this.setupOf(subject), this.sourceOf(subject), {
        ...this.brief.conditions,
        signal,
      });
    const [before, after] = await Promise.all([passOf(parent), passOf(candidate)]);
    return before === after && (match === "similar-stack" || after !== undefined) ? seen : undefined;
  }

  private cluesFrom(failure: Failure, program: Program): Clues {
    if (this.brief.style === "as-written") return cluesIn(failure, program);
    const { opAtLine } = print(program, "plain");
    const lines = failure.locations.filter(({ file }) => file.endsWith(CANDIDATE_FILE));
    return { ops: lines.flatMap(({ line }) => opAtLine.get(line) ?? []), words: wordsIn(failure) };
  }
}

/** Clues for a program that still carries the locations that the failure speaks of. */
export const cluesIn = (failure: Failure, program: Program): Clues => ({
  ops: opsAt(program, failure.locations),
  words: wordsIn(failure),
});

const wordsIn = ({ op, symbols = [], dispatches = [] }: Failure): string[] => [
  ...(op ? [op] : []),
  ...symbols.slice(0, 1),
  ...dispatches,
];
