/**
 * The same message can have several causes, and a reduction can slip from one cause to another. To notice that, this
 * refinement looks for a cure: a change that makes a failing case pass. If a change cures an earlier case and not the
 * result, then the result has another cause. The search is then repeated, and accepts only candidates with that cure.
 */
import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { canIsolate } from "../../mlir-edit/ir/repeats.ts";
import { allOps } from "../../mlir-edit/ir/walk.ts";
import { countOps, type Module } from "../../mlir-edit/module.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { NO_RETRIES, type FailureOracle, type RetryPolicy } from "../../oracle/oracle.ts";
import type { History } from "../history.ts";
import { around } from "../passes/slice.ts";
import { isGeneric, type Case, type TestRequest, type Verdict } from "../search/case.ts";
import { idsOf, type Edit, type PassContext } from "../search/pass.ts";
import { SMALL_PROGRAM } from "../search/size.ts";
import { keptOps, lossesBetween, type Loss } from "./losses.ts";
import type { Refinement, Restart, ResultFacts } from "./refinement.ts";

/** At most this many changes are tried, because each costs a compile of the earlier case. */
const MAX_TRIED = 16;
/** The second search can slip to yet another cause, so its result is reviewed too, up to this many times. */
const MAX_ROUNDS = 3;
/**
 * To check that a reduction kept the original bug, a larger failing program is compiled many times. The input itself
 * serves as that program if it is small and fails within this many seconds.
 */
const QUICK_SECONDS = 3;
/**
 * A flaky failure can vanish by chance, so a change that seems to make a failing program pass is confirmed with
 * repeated runs. This policy sets the number of runs.
 */
const STEADY: RetryPolicy = { ...NO_RETRIES, tries: 5, streak: 5 };

export class CauseCheck<P extends Module> implements Refinement<P> {
  private readonly cures: Loss[] = [];
  /**
   * A larger failing test case that is assumed to still have the original bug. Reduced cases are compared with it to
   * detect that they fail for a different reason.
   */
  private earlier?: Case;

  constructor(
    private readonly oracle: FailureOracle,
    private readonly context: PassContext,
    private readonly signal: AbortSignal,
  ) {}

  factsAbout(): Partial<ResultFacts> {
    const causes = [...new Set(this.cures.map(({ what }) => what))].join(" and ");
    const note = `The input's failure depends on ${causes}. Smaller programs give the same message for another reason, so they were not taken.`;
    return { notes: causes ? [note] : [] };
  }

  /**
   * Allows a failing candidate only if each change known to make the original failure disappear also makes the
   * candidate pass, which suggests that both fail for the same reason.
   */
  async allows(candidate: Case<Module>, { signal }: TestRequest<P>): Promise<boolean> {
    for (const cure of this.cures)
      if (!isGeneric(candidate) || !(await this.isCuredBy(cure, candidate, signal))) return false;
    return true;
  }

  async *review(history: History<P>): AsyncIterable<Restart<P>> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const earlier = await this.caseWithOriginalCause(history.newestFirst);
      if (!earlier) return;
      // The cast is safe: an earlier case is found only when reducing a parsed program rather than raw text, so the
      // type parameter `P` is `Program` here.
      yield { from: earlier as Case<P> };
    }
  }

  /**
   * Returns a larger test case to restart the search from, if the reduced case turns out to fail for a different reason
   * than the original did. `accepted` lists the cases that the search accepted, newest first.
   */
  private async caseWithOriginalCause(accepted: readonly Case<Module>[]): Promise<Case | undefined> {
    const cases = accepted.filter(isGeneric);
    const [result] = cases;
    const { limit, isHiddenByChance } = rulesOf(this.oracle.config.wanted);
    // Skip the check for a changed cause if the failure is an exceeded time or memory limit, because each test would
    // cost a whole timeout or all the memory.
    if (!result || limit || isHiddenByChance) return undefined;
    const earlier = (this.earlier ??= await this.earlierCase(result, cases));
    if (!earlier || earlier === result) return undefined;

    const losses = lossesBetween(earlier, result, this.context).slice(0, MAX_TRIED);
    const found = await Promise.all([
      ...losses.map(async (loss) => ((await this.isCuredBy(loss, earlier)) ? loss : [])),
      ...this.controls(result).map(async (control) =>
        !(await this.isCuredBy(control, result)) && (await this.isCuredBy(control, earlier)) ? control : [],
      ),
    ]);
    const cures = await this.steadyAmong(found.flat(), earlier);
    this.cures.push(...cures);
    return cures.length > 0 ? earlier : undefined;
  }

  /**
   * Finds a case in which the result's ops still have their neighbours from the input, and which is small enough to be
   * compiled many times.
   */
  private async earlierCase(result: Case, accepted: readonly Case[]): Promise<Case | undefined> {
    const { start, plan, inputSeconds } = this.oracle.config;
    const isSmall = ({ program }: Case): boolean => countOps(program) <= SMALL_PROGRAM;
    if (!isGeneric(start) || (isSmall(start) && inputSeconds <= QUICK_SECONDS)) return accepted.at(-1);
    // For a failure at run time, the reduced program is not extended with the neighbouring ops from the input, because
    // recording the data that flows into those ops would take another run of the input.
    const program = plan || !isSmall(result) ? undefined : this.surroundings(start.program, result.program);
    const near = program && { ...start, program };
    if (near && isSmall(near) && (await this.verdictOn(near, start)) === "same") return near;
    return accepted.findLast((each) => each !== start && isSmall(each));
  }

  private surroundings(input: Program, result: Program): Program | undefined {
    const graph = graphOf(input);
    const fits = (op: Op): boolean => canIsolate(graph, op) && allOps([op]).length <= SMALL_PROGRAM / 2;
    const outermost = keptOps(input, result).map((op) => [op, ...graph.ancestors(op)].findLast(fits));
    if (!outermost.every((op) => op !== undefined)) return undefined;
    return isolate(input, idsOf(around(graph, outermost, 1, 1)), this.context);
  }

  /**
   * Returns an edit that switches to another compile target, to test whether the failure depends on the target. A
   * failure at run time gets no such edit, because it is already judged against a reference for correct behaviour.
   */
  private controls({ flags }: Case): Loss[] {
    const {
      pipeline: [{ toolchain }],
      plan,
    } = this.oracle.config;
    const [target] = plan ? [] : (toolchain.otherTargets?.(flags) ?? []);
    const edit: Edit = (testCase) =>
      toolchain.withTarget && target
        ? { ...testCase, flags: toolchain.withTarget(testCase.flags, target) }
        : undefined;
    return target ? [{ what: `the target, since it compiles for ${target}`, edit }] : [];
  }

  private async steadyAmong(cures: readonly Loss[], earlier: Case): Promise<Loss[]> {
    if (cures.length === 0 || (await this.verdictOn(earlier, earlier, this.signal, STEADY)) !== "same")
      return [];
    const policy = { ...STEADY, streak: 1 };
    const holds = await Promise.all(cures.map((cure) => this.isCuredBy(cure, earlier, this.signal, policy)));
    return cures.filter((_, i) => holds[i]);
  }

  private async isCuredBy(
    { edit }: Loss,
    testCase: Case,
    signal = this.signal,
    policy = NO_RETRIES,
  ): Promise<boolean> {
    const edited = edit(testCase);
    return edited !== undefined && (await this.verdictOn(edited, testCase, signal, policy)) === "passes";
  }

  private async verdictOn(
    testCase: Case,
    parent: Case,
    signal = this.signal,
    policy = NO_RETRIES,
  ): Promise<Verdict["kind"]> {
    return (await this.oracle.test(testCase, { parent, needsControl: false, signal }, policy)).kind;
  }
}
