import { countOps, type Module } from "../mlir-edit/module.ts";
import { referenceForAnyProgram, type OracleConfig } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { FailureOracle, NO_RETRIES, type RetryPolicy } from "../oracle/oracle.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError, messageOf } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import type { ReductionConfig } from "./config.ts";
import { History } from "./history.ts";
import { CauseCheck } from "./refinements/cause.ts";
import { FlakinessCheck } from "./refinements/flakiness.ts";
import { FrameworkControl } from "./refinements/framework.ts";
import type { Refinement, ResultFacts } from "./refinements/refinement.ts";
import { otherStacks } from "./refinements/stacks.ts";
import { fullTiming } from "./refinements/timing.ts";
import type { Blame, Case, Oracle, TestRequest, Verdict } from "./search/case.ts";
import { runSchedule } from "./search/schedule.ts";
import { Search } from "./search/search.ts";
import { withNeededVariables } from "./variables.ts";

/** The current state of a reduction. */
export interface ReductionState extends ResultFacts {
  readonly config: OracleConfig;
  readonly best: Case<Module>;
  readonly blame: Blame;
  /**
   * If the first tools of a pipeline have been applied to the result, this is the result before that. Only that program
   * has ops of the input.
   */
  readonly beforeStages?: Module;
}

export interface ReductionHooks {
  /** Returns how many of the pool's jobs the reduction may use at the moment. By default it may use all of them. */
  readonly jobs?: () => number;
  readonly sideFindings?: SideFindings;
  /** This hook is called at the start and after each verdict. */
  readonly onProgress?: (pass: string, state: ReductionState) => void;
}

/** The input fails, but the form in which it would be reduced does not. */
class NotReproducedError extends Error {}

/**
 * Testing the starting case costs a whole compile, so it is put off until this many candidates have all been rejected.
 */
const REJECTIONS_BEFORE_TESTING_START = 40;

/**
 * Returns whether the reduction may skip a pass that has thrown this error. A bug in one pass should not cost the user
 * the whole reduction, so it only gets a warning, except in this project's tests. A fault of the machine, such as a
 * full disk, always ends the run.
 */
function canSkipPassAfter(error: unknown): boolean {
  const isOfMachine = error instanceof EnvironmentError || (error instanceof Error && "errno" in error);
  return !isOfMachine && !process.env.MLIR_SHRINK_STRICT;
}

/** A reduction joins a search to the oracle of one failure, and has each refinement review the result. */
export class Reduction<P extends Module> {
  private readonly oracle: FailureOracle;
  private readonly search: Search<P>;
  private readonly history: History<P>;
  private readonly flakiness: FlakinessCheck<P>;
  /** This refinement makes sure that the result fails whenever it is tested. */
  private readonly reliability: Refinement<P>;
  private readonly refinements: readonly Refinement<P>[];
  /**
   * The configuration without the environment variables that the final case does not need. It is set after the search.
   */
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
    const framework = new FrameworkControl<P>(config.frameworks, config, runner.config.cwd);
    const frameworkAccepts = framework.accepts.bind(framework);
    this.oracle = new FailureOracle(
      runner,
      { ...config, mayRecall: true, frameworkAccepts },
      hooks.sideFindings,
    );
    this.history = new History(config.start);
    this.flakiness = new FlakinessCheck(this.oracle, this.history);
    this.reliability = rulesOf(config.wanted).isTimed ? fullTiming(this.oracle) : this.flakiness;
    this.refinements = [
      otherStacks(config.wanted, config.schedule),
      new CauseCheck(this.oracle, config.context, scope.deadline),
      framework,
      this.reliability,
    ];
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
    const { best, blame } = this.search;
    const facts = this.refinements.map((each) => each.factsAbout?.(best) ?? {});
    return {
      ...facts.reduce((all, each) => ({ ...all, ...each })),
      config: this.finalConfig ?? this.config,
      best,
      blame,
      notes: [...this.config.notes, ...facts.flatMap(({ notes = [] }) => notes)],
    };
  }

  /**
   * Runs until no pass helps, or until the deadline. The result is undefined if the starting case does not show the
   * failure.
   */
  async run(): Promise<this | undefined> {
    this.hooks.onProgress?.(this.pass, this.state);
    try {
      await beforeDeadline(this.session.scope, () => this.searchAndRefine());
      return this;
    } catch (error) {
      if (error instanceof NotReproducedError) return undefined;
      throw error;
    }
  }

  /**
   * Resumes the reduction after the reproducer did not fail in the final check, which shows that the failure is flaky.
   */
  async retry(): Promise<void> {
    this.finalConfig = undefined;
    if (this.flakiness.noteMiss())
      await beforeDeadline(this.session.scope, () => this.refine(this.reliability));
  }

  /** Runs only the opening passes, and returns whether one of their small candidates shows the failure. */
  async tryOpeningPasses(): Promise<boolean> {
    const { schedule, context } = this.config;
    for (const pass of schedule.structure.filter(({ scheduling }) => scheduling === "opening"))
      if (!this.hasImproved) await pass.run(this.search, context);
    return this.hasImproved;
  }

  /**
   * Only removes ops, and returns whether it has removed any. That is enough to tell where a failure is, and costs a
   * fraction of a reproducer. A later `run` on the same failure begins with the same tests.
   */
  async tryRemovingOps(): Promise<boolean> {
    const { structure, polish } = this.config.schedule;
    await this.runPasses(
      {},
      { structure, polish: polish.filter(({ scheduling }) => scheduling === "nearly-always-works") },
    );
    return this.hasImproved;
  }

  private get hasImproved(): boolean {
    return this.history.newestFirst.length > 1;
  }

  private async searchAndRefine(): Promise<void> {
    const { refinements, history, session } = this;
    await this.runPasses();
    await this.confirmStart();
    for (const [position, refinement] of refinements.entries()) {
      // Later refinements start their tests early, except during the first refinement. The first often changes the
      // result, which would waste those tests.
      const later = position === 0 ? [] : refinements.slice(position + 1);
      const ahead = later.flatMap((each) => each.runAhead?.(history) ?? []);
      await Promise.all([this.refine(refinement), ...ahead].map((each) => session.scope.track(each)));
    }
    // Environment variables may be private, so those that the failure does not need are always dropped, whichever
    // passes are enabled.
    this.finalConfig = await withNeededVariables(this.config, this.search.best, session.runner);
  }

  private async refine(refinement: Refinement<P>): Promise<void> {
    for await (const { from, policy, schedule } of refinement.review(this.history)) {
      if (from && from !== this.history.last) this.history.add(from);
      if (from) this.search.restart(from);
      await this.runPasses(policy, schedule);
    }
  }

  private async test(candidate: Case<P>, request: TestRequest<P>): Promise<Verdict> {
    const verdict = await this.oracle.test(candidate, request, this.policy);
    if (verdict.kind !== "same") return verdict;
    const fed = { ...candidate, inputs: verdict.inputs };
    for (const refinement of this.refinements)
      if ((await refinement.allows?.(fed, request)) === false) return { kind: "invalid" };
    return verdict;
  }

  /** Runs the passes with these changes to the retry policy. The policy is changed nowhere else. */
  private runPasses(changes: Partial<RetryPolicy> = {}, schedule = this.config.schedule): Promise<void> {
    this.policy = { ...this.policy, ...changes };
    return runSchedule(this.search, schedule, this.config.context, {
      onPass: async ({ name, scheduling }) => {
        this.pass = name;
        // After the opening passes, it pays to find the phase at which compiles can stop. Either the case is small and
        // finding the phase is cheap, or large candidates are still to come.
        if (scheduling !== "opening" && countOps(this.search.best.program) > 1)
          await this.oracle.findStopPhase(this.search.best);
      },
      onBrokenPass: ({ name }, error) =>
        this.session.warn(
          `The pass '${name}' has a bug, and is skipped. Please report it: ${messageOf(error)}`,
        ),
    });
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
