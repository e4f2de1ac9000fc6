import type { Module } from "../mlir-edit/module.ts";
import type { Case, TestRequest, Verdict } from "../reduce/search/case.ts";
import { blameIn } from "./blame.ts";
import type { Recall } from "./data/feed.ts";
import { compareFailures, isHang, type Failure } from "./failure.ts";
import type { Outcome } from "./outcome.ts";
import type { Probe } from "./probe.ts";
import { withInputs } from "./run-plan.ts";
import type { RunOptions } from "./runner.ts";
import type { SideFindings } from "./side-findings.ts";
import { Validity } from "./validity.ts";

/** How much evidence a verdict takes. They start as for a repeatable failure, and change when it turns out not to be. */
export interface RetryPolicy {
  /** A candidate is rejected once it has not failed in this many runs. */
  readonly tries: number;
  /** It is accepted once it has failed this many times in a row. */
  readonly streak: number;
  /** How long a hang must last, as a multiple of the timeout. Without it, a run is believed to hang sooner. */
  readonly margin?: number;
  /** Whether a crash with another stack counts, if it is in the same pass. */
  readonly trustsPass: boolean;
}

/** A final hang must outlast the timeout this many times over, so that it does not sit on the threshold. */
export const HANG_MARGIN = 2;

/** An edit can make the compiler hang. So a candidate gets only this many times what its parent took to fail. */
const TIMES_PARENT = 8;
const MIN_SECONDS = 5;

interface Evidence {
  readonly seen: Failure;
  readonly seconds: number;
}

/** The oracle for one failure. */
export class FailureOracle<P extends Module> {
  rules: RetryPolicy = { tries: 1, streak: 1, trustsPass: false };
  /** What lies behind each verdict of "same", and so behind each case that was accepted on one. */
  private readonly evidence = new WeakMap<Verdict | Case<P>, Evidence | undefined>();
  private readonly probe: Probe<P>;
  private readonly validity: Validity<P>;
  private readonly sideFindings?: SideFindings;

  constructor(probe: Probe<P>, sideFindings?: SideFindings) {
    this.probe = probe;
    this.validity = new Validity(probe);
    this.sideFindings = sideFindings;
  }

  async test(proposal: Case<P>, request: TestRequest<P>): Promise<Verdict> {
    const { start, plan, recorder, printer, style } = this.probe.brief;
    // What has been recorded decides what later candidates are fed, so a guess may not add to it.
    const recall: Recall | undefined =
      recorder &&
      ((donor, values) =>
        request.isSpeculative ? Promise.resolve(undefined) : recorder.recall(donor, values));
    const candidate = plan ? await withInputs(proposal, [start, request.parent], plan, recall) : proposal;
    if (!candidate || !(await this.validity.allows(candidate, request))) return { kind: "invalid" };

    const { outcome, seen } = await this.gatherEvidence(candidate, request);
    if (!seen) return this.rejection(outcome, candidate);
    if (printer && !(await printer.verifies(this.probe.trialOf(candidate).source, request.signal)))
      return { kind: "invalid" };
    if (!(await this.validity.confirms(candidate, seen, request))) return { kind: "invalid" };
    const verdict = {
      kind: "same",
      blame: blameIn(seen, candidate.program, style),
      inputs: candidate.inputs,
    } as const;
    this.evidence.set(verdict, { seen, seconds: outcome.seconds });
    return verdict;
  }

  /** Later candidates are compared with the cases that were accepted, and with no other that failed. */
  noteAccepted(best: Case<P>, verdict: Verdict): void {
    this.evidence.set(best, this.evidence.get(verdict));
  }

  /** So many times the timeout. */
  secondsWith(margin: number): number | undefined {
    const { seconds } = this.probe.brief.conditions;
    return seconds && seconds * margin;
  }

  private async gatherEvidence(
    candidate: Case<P>,
    { parent, needsControl, signal }: TestRequest<P>,
  ): Promise<{ outcome: Outcome; seen?: Failure }> {
    const { tries, streak, trustsPass } = this.rules;
    const limits = this.limitsFor(parent, needsControl);
    for (let repeat = 0, hits = 0; ; repeat++) {
      const outcome = await this.probe.run(candidate, { ...limits, signal, repeat });
      const suspect = this.probe.suspectIn(outcome);
      const isSame =
        suspect &&
        (this.repeatsParent(suspect, parent) ||
          (await this.probe.isSameCrash(suspect, candidate, parent, trustsPass, signal)));
      if (isSame && ++hits === streak) return { outcome, seen: suspect };
      const isSettled = hits > 0 || repeat + 1 >= tries || (!suspect && outcome.failures.length > 0);
      if (!isSame && isSettled) return { outcome };
    }
  }

  private limitsFor(parent: Case<P>, needsControl: boolean): Pick<RunOptions, "seconds" | "runSeconds"> {
    const { wanted, conditions, candidateRunSeconds } = this.probe.brief;
    if (isHang(wanted)) {
      // Shrinking shapes would otherwise go right down to the threshold.
      const margin = needsControl ? HANG_MARGIN : this.rules.margin;
      const seconds = this.secondsWith(margin ?? 1);
      return { seconds, runSeconds: margin === undefined ? candidateRunSeconds : seconds };
    }
    const took = this.evidence.get(parent)?.seconds ?? Infinity;
    const seconds = Math.min(conditions.seconds ?? Infinity, Math.max(MIN_SECONDS, TIMES_PARENT * took));
    return { seconds, runSeconds: candidateRunSeconds };
  }

  private repeatsParent(seen: Failure, parent: Case<P>): boolean {
    const inherited = this.evidence.get(parent)?.seen;
    return inherited !== undefined && compareFailures(inherited, seen) === "same";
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
