import { printModule, type Module } from "../mlir-edit/module.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Recorder } from "./data/recorder.ts";
import { canTrace, failingPass } from "./failing-pass.ts";
import { compareFailures, type Failure } from "./failure.ts";
import type { Outcome } from "./outcome.ts";
import type { Printer } from "./printer.ts";
import { runPart, type RunPlan } from "./run-plan.ts";
import type { Runner, RunOptions, Setup } from "./runner.ts";
import { fromDocument } from "./source.ts";
import { evidentHorizon, findHorizon, type StopPhase } from "./stop-phase.ts";
import { attempt, type TestRun } from "./test-run.ts";

/** One failure to pursue, and all that is fixed about how. */
export interface OracleConfig<P> {
  readonly wanted: Failure;
  readonly start: Case<P>;
  readonly setup: Setup;
  readonly conditions: RunOptions;
  readonly style: Style;
  readonly printer?: Printer;
  /** A candidate that runs for longer is taken to hang. One that waits for ever is common at the HAL level. */
  readonly candidateRunSeconds?: number;
  /** For a failure at run time. */
  readonly plan?: RunPlan;
  readonly recorder?: Recorder;
}

/** Tries a case once, and looks for the wanted failure in what comes of it. */
export class Probe<P extends Module> {
  readonly lab: Runner;
  readonly brief: OracleConfig<P>;
  private horizon?: StopPhase;

  constructor(lab: Runner, brief: OracleConfig<P>) {
    this.lab = lab;
    this.brief = brief;
    // A release that is too old to have a printer may not know the phases either.
    this.horizon = brief.printer
      ? evidentHorizon(brief.wanted, { ...brief.setup, flags: brief.start.flags })
      : [];
  }

  /** Finds out, once, how far candidates need to be compiled. It compiles `failing` up to three times, in part. */
  async learnHorizon(failing: Case<P>): Promise<void> {
    this.horizon ??= await findHorizon(
      async (horizon) => this.suspectIn(await this.run(failing, {}, horizon)) !== undefined,
    );
  }

  trialOf(subject: Case<P>): TestRun {
    const { setup, style, plan } = this.brief;
    const source = fromDocument(printModule(subject.program, style));
    return { setup: { ...setup, flags: subject.flags }, source, ...(plan && runPart(plan, subject)) };
  }

  run(subject: Case<P>, conditions: RunOptions, horizon = this.horizon ?? []): Promise<Outcome> {
    const trial = this.trialOf({ ...subject, flags: [...subject.flags, ...horizon] });
    // A script may search the text, and was written against the custom syntax.
    const source = trial.setup.isScript
      ? this.brief.printer?.inCustomForm(trial.source, conditions.signal)
      : undefined;
    return attempt(
      this.lab,
      { ...trial, source: source ?? trial.source },
      { ...this.brief.conditions, ...conditions },
    );
  }

  /** The wanted failure, or a crash that may be it. */
  suspectIn({ failures, matched, referenceFault }: Outcome): Failure | undefined {
    const { wanted } = this.brief;
    if (!matched || referenceFault !== undefined) return undefined;
    return failures.find((failure) => compareFailures(wanted, failure) !== "different");
  }

  /** Whether a crash with another stack than the wanted one happens in the pass in which `parent` crashes. */
  async isSameCrash(
    seen: Failure,
    candidate: Case<P>,
    parent: Case<P>,
    trustsPass: boolean,
    signal: AbortSignal,
  ): Promise<boolean> {
    const match = compareFailures(this.brief.wanted, seen);
    if (match === "same" || (match === "other-stack" && !trustsPass)) return match === "same";
    const trials = [parent, candidate].map((subject) => this.trialOf(subject));
    if (seen.stage !== "compile" || !trials.every(({ source }) => canTrace(source)))
      return match === "similar-stack";
    const conditions = { ...this.brief.conditions, signal };
    const [before, after] = await Promise.all(
      trials.map(({ setup, source }) => failingPass(this.lab, setup, source, conditions)),
    );
    return before === undefined || after === undefined ? match === "similar-stack" : before === after;
  }
}
