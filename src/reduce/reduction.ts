import { countOps, type Module } from "../mlir-edit/module.ts";
import { FlakinessCheck, NO_THREADS } from "../oracle/flakiness.ts";
import { FailureOracle } from "../oracle/oracle.ts";
import { Probe, type OracleConfig } from "../oracle/probe.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Context } from "../session/context.ts";
import { messageOf } from "../system/errors.ts";
import type { Blame, Case, Verdict } from "./search/case.ts";
import type { PassContext } from "./search/pass.ts";
import { reduce, type Schedule } from "./search/schedule.ts";
import { Search } from "./search/search.ts";

export interface Course<P> {
  readonly schedule: Schedule<P>;
  readonly context: PassContext;
  readonly blame: Blame;
  readonly sideFindings?: SideFindings;
  /** This pursuit's share of the jobs. */
  readonly width: () => number;
  /** Called at the start and after each verdict. */
  readonly onProgress: (pass: string, best: Case<P>) => void;
}

/** The input fails, but the form in which it would be reduced does not. */
export class NotReproducedError extends Error {}

/** Testing the start costs a whole compile, so it waits until this many candidates have all been rejected. */
const VERDICTS_BEFORE_DOUBT = 40;

/** The reduction of one failure: the search, run again for as long as doubts about its result give reason to. */
export class Reduction<P extends Module> {
  readonly probe: Probe<P>;
  readonly doubts: FlakinessCheck<P>;
  private readonly context: Context;
  private readonly course: Course<P>;
  private readonly judge: FailureOracle<P>;
  private readonly search: Search<P>;
  private readonly history: Case<P>[];
  private pass = "start";
  private verdicts = 0;

  constructor(context: Context, brief: OracleConfig<P>, course: Course<P>) {
    this.context = context;
    this.course = course;
    this.history = [brief.start];
    this.probe = new Probe(context.lab, brief);
    this.judge = new FailureOracle(this.probe, course.sideFindings);
    this.doubts = new FlakinessCheck(this.probe, this.judge);
    const options = {
      // With a reference, each candidate is compiled twice at once.
      width: () => Math.ceil(course.width() / (brief.plan?.reference ? 2 : 1)),
      signal: context.deadline,
      onVerdict: (verdict: Verdict) => this.onVerdict(verdict),
    };
    this.search = new Search(
      brief.start,
      course.blame,
      (candidate, request) => this.judge.test(candidate, request),
      options,
    );
  }

  get best(): Case<P> {
    return this.search.best;
  }

  get blame(): Blame {
    return this.search.blame;
  }

  /** Returns whether it ran to the end, and not into the deadline. */
  run(): Promise<boolean> {
    return this.untilDeadline(async () => {
      this.course.onProgress(this.pass, this.best);
      await this.reduce(this.course.schedule);
      await this.confirmStart();
      await this.lookHarderAtCrash();
      await this.settleDoubts(false);
    });
  }

  /** Whether one of the first, small candidates shows the failure. */
  async opens(): Promise<boolean> {
    const { schedule, context } = this.course;
    for (const pass of schedule.structure.filter(({ trait }) => trait === "opening")) {
      if (this.history.length === 1) await pass.run(this.search, context);
    }
    return this.history.length > 1;
  }

  /** For when the result has failed to fail. */
  reconsider(): Promise<boolean> {
    return this.untilDeadline(() => this.settleDoubts(true));
  }

  private async settleDoubts(isSuspect: boolean): Promise<void> {
    for (let from; (from = await this.doubts.resumeFrom(this.history, isSuspect));) {
      this.history.push(from);
      this.search.restart(from);
      await this.reduce(this.course.schedule);
    }
  }

  /**
   * A bug that corrupts memory or the IR crashes wherever that is next read, if at all. Taking such crashes on the
   * word of the failing pass is safe only now, when no other bug can be left in the program.
   */
  private async lookHarderAtCrash(): Promise<void> {
    const { best, judge } = this;
    if (this.probe.brief.wanted.kind !== "crash" || countOps(best.program) <= 1) return;
    const { structure } = this.course.schedule;
    judge.rules = { ...judge.rules, trustsPass: true, tries: this.doubts.isMemoryFault ? 4 : 1 };
    this.search.restart(best);
    // Support ops seldom decide where a crash is, and each candidate is run several times.
    const first = structure.find(({ trait }) => trait === "last-word");
    await this.reduce({ structure: first ? [first] : [], polish: [] });
    judge.rules = { ...judge.rules, tries: 1 };
    if (this.best !== best) await this.reduce(this.course.schedule);
  }

  private reduce(schedule: Schedule<P>): Promise<void> {
    const { context } = this.course;
    const isEssential: PassContext["isEssential"] = (flag) =>
      flag === NO_THREADS || (context.isEssential?.(flag) ?? false);
    return reduce(
      this.search,
      schedule,
      { ...context, isEssential },
      {
        onPass: async ({ name, trait }) => {
          this.pass = name;
          // By now the case is small, or else large candidates are to come.
          if (trait !== "opening" && countOps(this.best.program) > 1)
            await this.probe.learnHorizon(this.best);
        },
        onBrokenPass: ({ name }, error) =>
          this.context.emit({
            type: "warning",
            message: `The pass '${name}' failed and is skipped: ${messageOf(error)}`,
          }),
      },
    );
  }

  private async onVerdict(verdict: Verdict): Promise<void> {
    const { kind } = verdict;
    if (kind === "same") {
      this.history.push(this.best);
      this.judge.noteAccepted(this.best, verdict);
    }
    this.context.emit({
      type: "detail",
      message: `${this.pass}: ${kind}; ${countOps(this.best.program)} ops`,
    });
    this.course.onProgress(this.pass, this.best);
    if (++this.verdicts === VERDICTS_BEFORE_DOUBT) await this.confirmStart();
  }

  private async confirmStart(): Promise<void> {
    if (this.history.length > 1 || this.probe.suspectIn(await this.probe.run(this.best, {}))) return;
    if ((await this.doubts.measure(this.best)).failed === 0) throw new NotReproducedError();
  }

  private async untilDeadline(work: () => Promise<void>): Promise<boolean> {
    const { deadline } = this.context;
    try {
      await work();
    } catch (error) {
      if (!deadline.aborted) throw error;
    }
    return !deadline.aborted;
  }
}
