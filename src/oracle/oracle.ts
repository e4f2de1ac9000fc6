import { countOps, type Module } from "../mlir-edit/module.ts";
import { isGeneric, type Case, type TestRequest, type Verdict } from "../reduce/search/case.ts";
import type { StopPhase } from "../toolchains/toolchain.ts";
import { blameIn } from "./blame.ts";
import { CandidateLimits } from "./candidate-limits.ts";
import { check, type Checked, type CheckOptions } from "./check.ts";
import { testOf, type OracleConfig } from "./config.ts";
import { crashInSamePass } from "./failing-pass.ts";
import { compareFailures, isHang, isSameFailure, type Failure } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Outcome } from "./outcome.ts";
import { unlessNoOutput, type Runner } from "./runner.ts";
import { isPartOfInput, type SideFindings } from "./side-findings.ts";
import { Validity } from "./validity.ts";

/** How much evidence a verdict takes. */
export interface RetryPolicy {
  /** A candidate is rejected once it has not failed in this many runs. */
  readonly tries: number;
  /** A candidate is accepted once it has failed this many times in a row. */
  readonly streak: number;
  /** How long a hang must last, as a multiple of the timeout. Without a margin, part of the timeout may be enough. */
  readonly hangMargin?: number;
  /** Whether a crash with a very different stack is accepted, provided that it happens in the same pass. */
  readonly acceptsOtherStacks: boolean;
}

/** The policy for a failure that shows every time. */
export const NO_RETRIES: RetryPolicy = { tries: 1, streak: 1, acceptsOtherStacks: false };

/** A final hang must last this many times the timeout, so that a slightly faster machine shows it too. */
export const HANG_MARGIN = 2;

/**
 * To see how the input's failure varies, the input is run this many more times, or as often as fits in
 * `INPUT_RUNS_SECONDS` if that is fewer.
 */
const INPUT_RUNS = 5;
const INPUT_RUNS_SECONDS = 20;

interface Evidence {
  readonly seen: Failure;
  readonly seconds: number;
}

/** Decides whether a candidate is a valid program that shows one particular failure. */
export class FailureOracle {
  private readonly validity: Validity;
  private readonly limits: CandidateLimits;
  /**
   * What was observed in each test that showed the wanted failure. An entry is stored under the test's verdict, and
   * also under the tested program once the reduction accepts that program as its new best.
   */
  private readonly evidence = new WeakMap<Verdict | Case<Module>, Evidence | undefined>();
  /** The phases after which candidates may stop compiling. The last one in the list is used. */
  private stopPhases: readonly StopPhase[];
  private inputFailures?: Promise<Failure[]>;

  constructor(
    private readonly runner: Runner,
    readonly config: OracleConfig,
    private readonly sideFindings?: SideFindings,
  ) {
    const { wanted, start, pipeline, printer } = config;
    this.validity = new Validity(runner, config);
    this.limits = new CandidateLimits(config);
    // Compiles are stopped early to save time only if the toolchain has an `opt` tool. A release that is too old to
    // have one may not know the names of the compiler's phases either.
    const canStop = printer && wanted.stage === "compile" && rulesOf(wanted).canStopEarly;
    this.stopPhases = (canStop && pipeline[0].toolchain.stopPhases?.(start.flags, wanted)) || [[]];
  }

  async test(proposal: Case<Module>, request: TestRequest<Module>, policy: RetryPolicy): Promise<Verdict> {
    return (await unlessNoOutput(this.verdictOn(proposal, request, policy))) ?? { kind: "invalid" };
  }

  private async verdictOn(
    proposal: Case<Module>,
    request: TestRequest<Module>,
    policy: RetryPolicy,
  ): Promise<Verdict> {
    const candidate = await this.withInputs(proposal, request);
    if (!candidate || !(await this.validity.allows(candidate, request))) return { kind: "invalid" };

    const checked = await this.checkCandidate(candidate, request, policy);
    const { outcome, seen } = checked;
    if (!seen) return this.rejection(checked, candidate);
    const isValid =
      (await this.verifies(candidate, seen, request.signal)) &&
      this.keepsMessage(seen, candidate, request.parent) &&
      !(await this.lacksNeededFlag(candidate, outcome, request)) &&
      (await this.validity.passesControls(candidate, request));
    if (!isValid) return { kind: "invalid" };
    const verdict = {
      kind: "same",
      blame: blameIn(seen, candidate.program, this.config.style),
      inputs: candidate.inputs,
    } as const;
    this.evidence.set(verdict, { seen, seconds: outcome.seconds });
    return verdict;
  }

  /**
   * Records a case that the search has accepted. Later candidates are compared only with accepted cases, and not with
   * speculative ones.
   */
  noteAccepted(best: Case<Module>, verdict: Verdict): void {
    this.evidence.set(best, this.evidence.get(verdict));
  }

  /** Checks a case for the wanted failure, without asking whether the case is a valid program. */
  check(
    testCase: Case<Module>,
    options: CheckOptions = {},
    stopPhase = this.stopPhases.at(-1) ?? [],
  ): Promise<Checked> {
    const { wanted, pipeline, printer } = this.config;
    const test = testOf(this.config, { ...testCase, flags: [...testCase.flags, ...stopPhase] });
    // A test script gets custom syntax, because it may search the text and was written for the syntax its author sees.
    const isCustom = pipeline[0].toolchain.isTestScript && printer;
    const source = isCustom ? printer.inCustomSyntax(test.source, options.signal) : test.source;
    return check(this.runner, { ...test, source }, wanted, { ...this.config.options, ...options });
  }

  /**
   * Finds the earliest phase that shows the failure, trying two phases at a time, so that candidates can stop there. A
   * failing compile stops at its failing phase anyway, but a passing one would go on to the end, which can take ten
   * times as long.
   */
  async findStopPhase(failing: Case<Module>): Promise<void> {
    const { mayRecall } = this.config;
    while (this.stopPhases.length > 1) {
      const tried = this.stopPhases.slice(0, -1).slice(0, 2);
      const runs = await Promise.all(tried.map((phase) => this.check(failing, { mayRecall }, phase)));
      const found = tried.find((_, i) => runs[i]?.seen);
      this.stopPhases = found ? [found] : this.stopPhases.slice(tried.length);
    }
  }

  /** Returns the candidate with data for all its arguments, or undefined if that data cannot be obtained. */
  private async withInputs(
    candidate: Case<Module>,
    { parent, isSpeculative }: TestRequest<Module>,
  ): Promise<Case<Module> | undefined> {
    const { start, recorder } = this.config;
    if (!recorder || !isGeneric(candidate)) return candidate;
    const inputs = await recorder.inputsFor(candidate, [start, parent].filter(isGeneric), isSpeculative);
    return inputs && { ...candidate, inputs };
  }

  private async checkCandidate(
    candidate: Case<Module>,
    request: TestRequest<Module>,
    policy: RetryPolicy,
  ): Promise<Checked> {
    const { parent, needsControl, signal } = request;
    // After a risky edit, such as shrinking a shape, a hang must outlast the timeout by a margin. The reduction would
    // otherwise end at a program that is only just slower than the timeout.
    const margin = needsControl ? HANG_MARGIN : policy.hangMargin;
    const checked = await this.check(candidate, {
      ...this.limits.of(candidate, this.evidence.get(parent)?.seconds, margin),
      signal,
      mayRecall: this.config.mayRecall,
      tries: policy.tries,
      streak: policy.streak,
      stopsAtOtherFailure: true,
      accepts: (seen) => this.isSameBug(seen, candidate, request, policy),
    });
    if (checked.verdict === "passes") this.limits.notePassed(checked.outcome);
    return checked;
  }

  /**
   * Whether an edited program's failure is still the original bug. A crash whose stack matches neither the original
   * crash nor the crash before this edit must happen in the same compiler pass as before the edit, or must resemble a
   * stack from a repeated run of the original program.
   */
  private async isSameBug(
    seen: Failure,
    candidate: Case<Module>,
    { parent, signal }: TestRequest<Module>,
    { acceptsOtherStacks }: RetryPolicy,
  ): Promise<boolean> {
    const match = compareFailures(this.config.wanted, seen);
    if (match === "same" || isSameFailure(this.failureOf(parent), seen)) return true;
    const mayChange = acceptsOtherStacks || !rulesOf(seen).hasStack;
    // A bug can crash with different stacks. If the first stack seen was a rare one, no edited program would match it
    // and the reduction could not start. Stacks from repeated runs of the original program are therefore accepted too.
    if (match !== "similar-stack" && !mayChange)
      return (
        parent === this.config.start &&
        (await this.mayHaveRareStack()) &&
        (await this.otherRunsOfInput()).some((each) => isSameFailure(each, seen))
      );
    if (match === "unlike")
      return (await this.otherRunsOfInput()).some((each) => isSameFailure(each, seen, "other-stack"));
    const tests = [testOf(this.config, parent), testOf(this.config, candidate)] as const;
    const options = { ...this.config.options, signal };
    const isSamePass =
      seen.stage === "compile" ? await crashInSamePass(this.runner, tests, options) : undefined;
    return isSamePass ?? match === "similar-stack";
  }

  /** A stack that the input shows twice in a row is not a rare one. Asking that first saves several whole compiles. */
  private async mayHaveRareStack(): Promise<boolean> {
    const { start, wanted, inputSeconds } = this.config;
    if (inputSeconds > INPUT_RUNS_SECONDS) return false;
    const { seen } = await this.check(start);
    return !seen || compareFailures(wanted, seen) !== "same";
  }

  private otherRunsOfInput(): Promise<Failure[]> {
    const { start, inputSeconds } = this.config;
    const length = Math.min(INPUT_RUNS, Math.floor(INPUT_RUNS_SECONDS / inputSeconds));
    return (this.inputFailures ??= Promise.all(
      Array.from({ length }, (_, i) => this.check(start, { repeat: i })),
    ).then((runs) => runs.flatMap(({ seen }) => seen ?? [])));
  }

  /**
   * Whether the candidate passes the verifier. No extra call is needed if the failure comes from after the compiler's
   * own verifier.
   */
  private async verifies(candidate: Case<Module>, seen: Failure, signal: AbortSignal): Promise<boolean> {
    const { printer, pipeline, wanted } = this.config;
    const hasInputsStack = !!seen.frames?.length && isSameFailure(wanted, seen);
    const isPastVerifier = seen.stage === "run" || seen.inCodegen || hasInputsStack;
    if (!printer || (pipeline[0].toolchain.verifiesInput && isPastVerifier)) return true;
    return printer.verifies(testOf(this.config, candidate).source, signal);
  }

  /**
   * Whether the message is still that of the input's bug, as the kind's `survivesOtherData`, `canShareCause` and
   * `needsExactMessage` judge it.
   */
  private keepsMessage(seen: Failure, candidate: Case<Module>, parent: Case<Module>): boolean {
    const { wanted } = this.config;
    const keepsOps = countOps(candidate.program) === countOps(parent.program);
    if (keepsOps && rulesOf(wanted).survivesOtherData?.(this.failureOf(parent), seen) === false) return false;
    if ([wanted, this.failureOf(parent)].some(({ message }) => message === seen.message)) return true;
    if (rulesOf(wanted).canShareCause?.(wanted, seen) === false) return false;
    if (!isGeneric(parent) || !isGeneric(candidate)) return true;
    return !rulesOf(wanted).needsExactMessage?.(parent.program, candidate.program);
  }

  /** A dropped flag can leave the failure as it is, and add an error that would still be there after the fix. */
  private async lacksNeededFlag(
    candidate: Case<Module>,
    { failures }: Outcome,
    { parent, signal }: TestRequest<Module>,
  ): Promise<boolean> {
    if (failures.length < 2 || candidate.flags.length >= parent.flags.length) return false;
    return (await this.check(parent, { signal })).outcome.failures.length < failures.length;
  }

  private failureOf(accepted: Case<Module>): Failure {
    return this.evidence.get(accepted)?.seen ?? this.config.wanted;
  }

  private rejection({ verdict, outcome }: Checked, candidate: Case<Module>): Verdict {
    const { failures, referenceError } = outcome;
    if (verdict === "passes") return { kind: "passes" };
    if (failures.some(isHang)) return { kind: "out-of-time" };
    if (verdict === "inconclusive" || referenceError !== undefined) return { kind: "invalid" };
    if (!isPartOfInput(candidate, this.config.start)) return { kind: "different" };
    const test = testOf(this.config, candidate);
    const example = { pipeline: test.pipeline, source: test.source, module: candidate.program };
    const record = async (): Promise<void> => {
      const { sideFindings } = this;
      const seen = sideFindings && outcome.isRecalled ? (await this.check(candidate)).outcome : outcome;
      await sideFindings?.add(seen.failures, example, this.config.printer);
    };
    return { kind: "different", record };
  }
}
