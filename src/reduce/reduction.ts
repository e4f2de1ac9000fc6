import { countOps, type Module } from "../mlir-edit/module.ts";
import { referenceForAnyProgram, type OracleConfig } from "../oracle/config.ts";
import { FlakinessCheck, type Correction, type Rate } from "./refinements/flakiness.ts";
import { History } from "./refinements/history.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { FailureOracle, NO_RETRIES, type RetryPolicy } from "../oracle/oracle.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError, messageOf } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { CauseCheck } from "./refinements/cause.ts";
import { FrameworkControl, type FrameworkOpinion } from "./refinements/framework.ts";
import type { ReductionConfig } from "./config.ts";
import type { Blame, Case, Oracle, TestRequest, Verdict } from "./search/case.ts";
import { runSchedule } from "./search/schedule.ts";
import { Search } from "./search/search.ts";
import { withNeededVariables } from "./variables.ts";

/** Where a reduction stands. */
export interface ReductionState {
  readonly config: OracleConfig;
  readonly best: Case<Module>;
  readonly blame: Blame;
  /** What the user should know about the result. */
  readonly notes: readonly string[];
  /** What the program's framework says of the best case. */
  readonly opinion?: FrameworkOpinion;
  /** How often the best case fails, if not always. */
  readonly rate?: Rate;
}

export interface ReductionHooks {
  /** How many of the pool's jobs it may use for now. Default: all. */
  readonly jobs?: () => number;
  readonly sideFindings?: SideFindings;
  /** Called at the start and after each verdict. */
  readonly onProgress?: (pass: string, state: ReductionState) => void;
}

/** The input fails, but the form in which it would be reduced does not. */
export class NotReproducedError extends Error {}

/** Testing the start costs a whole compile, so it is done only once this many candidates have all been rejected. */
const REJECTIONS_BEFORE_TESTING_START = 40;
const TRIES_FOR_MEMORY_FAULT = 4;
const MAX_CAUSE_ROUNDS = 3;

/**
 * A bug in one pass should not cost the user the whole reduction, so it only gets a warning, except in our tests.
 * A fault of the machine, such as a full disk, always ends the run.
 */
function canSkipPassAfter(error: unknown): boolean {
  const isOfMachine = error instanceof EnvironmentError || (error instanceof Error && "errno" in error);
  return !isOfMachine && !process.env.MLIR_SHRINK_STRICT;
}

/** Joins a search to the oracle of one failure, and searches again if the result turns out to be flaky. */
export class Reduction<P extends Module> {
  private readonly oracle: FailureOracle;
  private readonly search: Search<P>;
  private readonly history: History<P>;
  private readonly flakiness: FlakinessCheck<P>;
  private readonly causes: CauseCheck;
  private readonly control: FrameworkControl;
  private checked?: { readonly best: Case<P>; readonly opinion?: FrameworkOpinion };
  private readonly corrections: Correction<P>[] = [];
  /** The configuration without the variables that the finished search's best case does not need. */
  private finalConfig?: OracleConfig;
  private policy = NO_RETRIES;
  private pass = "start";
  private verdicts = 0;

  constructor(
    private readonly config: ReductionConfig<P>,
    private readonly session: Session,
    private readonly hooks: ReductionHooks = {},
  ) {
    const { runner, scope } = session;
    this.oracle = new FailureOracle(runner, config, hooks.sideFindings);
    this.history = new History(config.start);
    this.flakiness = new FlakinessCheck(this.oracle, this.history);
    this.causes = new CauseCheck(this.oracle, config.context, scope.deadline);
    this.control = new FrameworkControl(config.frameworks, config, runner.config.cwd);
    const test: Oracle<P> = (candidate, request) => this.test(candidate, request);
    // With a reference, each candidate is compiled twice at once.
    const jobsPerTest = referenceForAnyProgram(config.plan) ? 2 : 1;
    this.search = new Search(config.start, config.blame, test, {
      width: () => Math.ceil((hooks.jobs?.() ?? runner.config.pool.jobs) / jobsPerTest),
      signal: scope.deadline,
      tolerates: canSkipPassAfter,
      onVerdict: (verdict) => this.onVerdict(verdict),
    });
  }

  get state(): ReductionState {
    const { config, search, causes, corrections } = this;
    const notes = [...config.notes, ...causes.notes, ...corrections.flatMap(({ note }) => note ?? [])];
    return {
      config: this.finalConfig ?? config,
      best: search.best,
      blame: search.blame,
      notes,
      opinion: this.checked?.best === search.best ? this.checked.opinion : undefined,
      rate: corrections.at(-1)?.rate,
    };
  }

  /** Runs until no pass helps, or until the deadline. */
  async run(): Promise<void> {
    this.hooks.onProgress?.(this.pass, this.state);
    await beforeDeadline(this.session.scope, async () => {
      await this.runPasses();
      await this.confirmStart();
      await this.acceptOtherStacks();
      await Promise.all([this.undoTradedCauses(), this.session.scope.track(this.flakiness.runAhead())]);
      await this.satisfyFramework();
      await this.correctFlakiness(false);
      await this.dropVariables();
    });
  }

  /** Goes on after the reproducer did not fail in the final check, which shows that the failure is flaky. */
  async retry(): Promise<void> {
    this.finalConfig = undefined;

    if (this.corrections.length === 0)
      await beforeDeadline(this.session.scope, () => this.correctFlakiness(true));
  }

  /** Whether one of the first, small candidates shows the failure. */
  async tryOpeningPasses(): Promise<boolean> {
    const { schedule, context } = this.config;
    for (const pass of schedule.structure.filter(({ scheduling }) => scheduling === "opening"))
      if (!this.hasImproved) await pass.run(this.search, context);
    return this.hasImproved;
  }

  private get hasImproved(): boolean {
    return this.history.newestFirst.length > 1;
  }

  private async test(candidate: Case<P>, request: TestRequest<P>): Promise<Verdict> {
    const verdict = await this.oracle.test(candidate, request, this.policy);
    if (verdict.kind !== "same") return verdict;
    const fed = { ...candidate, inputs: verdict.inputs };
    const isAllowed =
      (await this.control.allows(fed, request)) && (await this.causes.allows(fed, request.signal));
    return isAllowed ? verdict : { kind: "invalid" };
  }

  /** The only place where the retry policy changes. */
  private runPasses(changes: Partial<RetryPolicy> = {}, schedule = this.config.schedule): Promise<void> {
    this.policy = { ...this.policy, ...changes };
    return runSchedule(this.search, schedule, this.config.context, {
      onPass: async ({ name, scheduling }) => {
        this.pass = name;
        // After the opening passes, either the case is small and this is cheap, or large candidates are to come.
        if (scheduling !== "opening" && countOps(this.search.best.program) > 1)
          await this.oracle.findStopPhase(this.search.best);
      },
      onBrokenPass: ({ name }, error) =>
        this.session.warn(
          `The pass '${name}' has a bug, and is skipped. Please report it: ${messageOf(error)}`,
        ),
    });
  }

  /**
   * A bug that corrupts memory or the IR crashes wherever that is next read, so its stack changes as ops go. Going by
   * the failing pass alone could slip to another bug, so other stacks are accepted only after the normal search has ended.
   */
  private async acceptOtherStacks(): Promise<void> {
    const { wanted, schedule } = this.config;
    const { best } = this.search;
    const rules = rulesOf(wanted);
    if (!rules.hasStack || countOps(best.program) <= 1) return;
    const tries = rules.isMemoryFault?.(wanted) ? TRIES_FOR_MEMORY_FAULT : 1;
    // Each candidate may be run several times, so only the first pass that removes single ops gets those tries.
    const structure = schedule.structure
      .filter(({ scheduling }) => scheduling === "removes-single-ops")
      .slice(0, 1);
    this.search.restart(best);
    await this.runPasses({ acceptsOtherStacks: true, tries }, { structure, polish: [] });
    if (this.search.best !== best) await this.runPasses({ tries: 1 });
  }

  /** See `CauseCheck`. The second search can trade the cause in another way, so it is checked too. */
  private async undoTradedCauses(): Promise<void> {
    for (let round = 0; round < MAX_CAUSE_ROUNDS; round++) {
      const earlier = await this.causes.findTrade(this.history.newestFirst);
      if (!earlier) return;
      // Only a search of the generic form has an earlier case.
      await this.searchAgain(earlier as Case<P>);
    }
  }

  /** If the framework rejects the result, searches again from the last case that it accepts. */
  private async satisfyFramework(): Promise<void> {
    const { deadline } = this.session.scope;
    let opinion = await this.control.opinionOn(this.search.best, deadline);
    const from =
      opinion?.objection !== undefined &&
      (await this.control.requireFrom(this.history.newestFirst.slice(1), deadline));
    if (from) {
      await this.searchAgain(from);
      opinion = await this.control.opinionOn(this.search.best, deadline);
    }
    this.checked = { best: this.search.best, opinion };
  }

  private searchAgain(from: Case<P>, changes?: Partial<RetryPolicy>): Promise<void> {
    this.history.add(from);
    this.search.restart(from);
    return this.runPasses(changes);
  }

  /** Variables may be private, so those that the failure does not need are dropped whichever passes are enabled. */
  private async dropVariables(): Promise<void> {
    this.finalConfig = await withNeededVariables(this.config, this.search.best, this.session.runner);
  }

  private async correctFlakiness(isKnownFlaky: boolean): Promise<void> {
    for await (const correction of this.flakiness.corrections(isKnownFlaky)) {
      this.corrections.push(correction);
      if (correction.from) await this.searchAgain(correction.from, { tries: 1, ...correction.policy });
    }
  }

  private async onVerdict(verdict: Verdict): Promise<void> {
    const { best } = this.search;
    if (verdict.kind === "same") {
      this.history.add(best);
      this.oracle.noteAccepted(best, verdict);
    }
    this.session.emit({
      type: "detail",
      message: `${this.pass}: ${verdict.kind}; ${countOps(best.program)} ops`,
    });
    this.hooks.onProgress?.(this.pass, this.state);
    if (++this.verdicts === REJECTIONS_BEFORE_TESTING_START) await this.confirmStart();
  }

  private async confirmStart(): Promise<void> {
    const { start } = this.config;
    if (this.hasImproved || (await this.oracle.check(start)).seen) return;
    if ((await this.flakiness.measure(start)).failed === 0) throw new NotReproducedError();
  }
}
