import type { Subject } from "../mlir-edit/subject.ts";
import type { Case, Question, Verdict } from "../reduce/case.ts";
import { cluesIn } from "./clues.ts";
import type { Failure } from "./failure.ts";
import { isHang } from "./lab.ts";
import type { Outcome } from "./outcome.ts";
import type { Probe } from "./probe.ts";
import { withInputs } from "./running.ts";
import type { SideFindings } from "./side-findings.ts";
import { Validity } from "./validity.ts";

/** How much evidence a verdict takes. They start as for a repeatable failure, and change when it turns out not to be. */
export interface Rules {
  /** A candidate is rejected once it has not failed in this many runs. */
  readonly tries: number;
  /** It is accepted once it has failed this many times in a row. */
  readonly streak: number;
  /** How long a hang must last, as a multiple of the timeout. */
  readonly margin: number;
  /** Whether a crash with another stack counts, if it is in the same pass. */
  readonly trustsPass: boolean;
}

/** A final hang must outlast the timeout this many times over, so that it does not sit on the threshold. */
export const HANG_MARGIN = 2;

/** The oracle for one failure. */
export class Judge<P extends Subject> {
  rules: Rules = { tries: 1, streak: 1, margin: 1, trustsPass: false };
  private readonly probe: Probe<P>;
  private readonly validity: Validity<P>;
  private readonly sideFindings?: SideFindings;

  constructor(probe: Probe<P>, sideFindings?: SideFindings) {
    this.probe = probe;
    this.validity = new Validity(probe);
    this.sideFindings = sideFindings;
  }

  async test(proposal: Case<P>, question: Question<P>): Promise<Verdict> {
    const { start, plan, recorder, printer, style } = this.probe.brief;
    const candidate = plan ? await withInputs(proposal, [start, question.parent], plan, recorder) : proposal;
    if (!candidate || !(await this.validity.allows(candidate, question))) return { kind: "invalid" };

    const { outcome, seen } = await this.gatherEvidence(candidate, question);
    if (!seen) return this.rejection(outcome, candidate);
    if (printer && !(await printer.verifies(this.probe.trialOf(candidate).source, question.signal)))
      return { kind: "invalid" };
    if (!(await this.validity.confirms(candidate, seen, question))) return { kind: "invalid" };
    return { kind: "same", clues: cluesIn(seen, candidate.program, style), inputs: candidate.inputs };
  }

  /** The time limit of a call, with so much margin if it is a hang that is pursued. */
  secondsWith(margin: number): number | undefined {
    const { wanted, conditions } = this.probe.brief;
    return conditions.seconds && conditions.seconds * (isHang(wanted) ? margin : 1);
  }

  private async gatherEvidence(
    candidate: Case<P>,
    { parent, needsControl, signal }: Question<P>,
  ): Promise<{ outcome: Outcome; seen?: Failure }> {
    const { tries, streak, margin, trustsPass } = this.rules;
    // Shrinking shapes would otherwise go right down to the threshold.
    const seconds = this.secondsWith(needsControl ? HANG_MARGIN : margin);
    for (let repeat = 0, hits = 0; ; repeat++) {
      const outcome = await this.probe.run(candidate, { signal, seconds, repeat });
      const suspect = this.probe.suspectIn(outcome);
      const isSame =
        suspect && (await this.probe.isSameCrash(suspect, candidate, parent, trustsPass, signal));
      if (isSame && ++hits === streak) return { outcome, seen: suspect };
      const isSettled = hits > 0 || repeat + 1 >= tries || (!suspect && outcome.failures.length > 0);
      if (!isSame && isSettled) return { outcome };
    }
  }

  private rejection({ failures, referenceFault }: Outcome, candidate: Case<P>): Verdict {
    const [first] = failures;
    if (referenceFault !== undefined) return { kind: "invalid" };
    if (!first) return { kind: "passes" };
    if (isHang(first)) return { kind: "out-of-time" };
    const { source } = this.probe.trialOf(candidate);
    return {
      kind: "different",
      note: async () => this.sideFindings?.note(failures, candidate, source, this.probe.brief.printer),
    };
  }
}
