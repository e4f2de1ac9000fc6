/**
 * The same message can have several causes, and a reduction can slip from one cause to another. To notice that, this
 * refinement looks for a cure: a change that makes a failing case pass. If a change cures an earlier case and not the
 * result, then the result has another cause. The search is then repeated, and accepts only candidates with that cure.
 */
import { changeableElementsOf, relativesOf, withElement } from "../../mlir-edit/edits/elements.ts";
import { withKnownSizes } from "../../mlir-edit/edits/fold.ts";
import { isolate } from "../../mlir-edit/edits/isolate.ts";
import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { canIsolate } from "../../mlir-edit/ir/repeats.ts";
import { dimensionsIn, isFloat } from "../../mlir-edit/ir/types.ts";
import { allOps, typesOf } from "../../mlir-edit/ir/walk.ts";
import { countOps, type Module } from "../../mlir-edit/module.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { NO_RETRIES, type FailureOracle, type RetryPolicy } from "../../oracle/oracle.ts";
import type { History } from "../history.ts";
import { around } from "../passes/slice.ts";
import { isGeneric, type Case, type TestRequest, type Verdict } from "../search/case.ts";
import { editing, idsOf, type PassContext } from "../search/pass.ts";
import { SMALL_PROGRAM } from "../search/size.ts";
import { keptOps, lossesBetween, lossesThatKeepValues, lossOfPasses, passesOf, type Loss } from "./losses.ts";
import type { Refinement, Restart, ResultFacts } from "./refinement.ts";

/** At most this many changes are tried, because each costs a compile of the earlier case. */
const MAX_TRIED = 16;
/** Fewer changes are tried for a hang or too much memory, because each that does not help costs the whole limit. */
const MAX_TRIED_AT_LIMIT = 3;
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
    if (!result) return undefined;
    this.earlier ??= await this.earlierCase(result, cases);
    if (!this.earlier || this.earlier === result) return undefined;
    const earlier = await this.withSizesKnownTo(result, this.earlier);

    const losses = await this.lossesToTry(earlier, result);
    const controls = [...this.otherTargets(result), ...this.otherFloatType(earlier, result)];
    const found = await Promise.all([
      ...losses.map(async (loss) => ((await this.isCuredBy(loss, earlier)) ? loss : [])),
      ...controls.map(async (control) =>
        !(await this.isCuredBy(control, result)) && (await this.isCuredBy(control, earlier)) ? control : [],
      ),
    ]);
    const cures = await this.steadyAmong(found.flat(), earlier);
    this.cures.push(...cures);
    return cures.length > 0 ? earlier : undefined;
  }

  /**
   * The result may have an argument with static sizes in place of the ops that computed those sizes. The earlier case
   * gets the same sizes, or else removing one of those ops would cure it merely by hiding them.
   */
  private async withSizesKnownTo(result: Case, earlier: Case): Promise<Case> {
    const openSizes = ({ type }: Value): number => dimensionsIn(type).filter((size) => size === "?").length;
    const sized = graphOf(result.program)
      .ops.flatMap(argumentsOf)
      .flatMap((argument) => {
        const op = graphOf(earlier.program).producer(argument);
        return op?.results[0] && openSizes(op.results[0]) > openSizes(argument) ? op.id : [];
      });
    const program = sized.length > 0 && withKnownSizes(earlier.program, sized);
    const changed = program && { ...earlier, program };
    return changed && (await this.verdictOn(changed, earlier)) === "same" ? changed : earlier;
  }

  private async lossesToTry(earlier: Case, result: Case): Promise<Loss[]> {
    const { context } = this;
    const { limit, isHiddenByChance } = rulesOf(this.oracle.config.wanted);
    // Removing any op saves time and memory, and changes the values, so for such failures it is no sign of a cause.
    if (!limit && !isHiddenByChance) return lossesBetween(earlier, result, context).slice(0, MAX_TRIED);
    const losses = lossesThatKeepValues(earlier, result, context);
    if (limit) return losses.slice(0, MAX_TRIED_AT_LIMIT);

    // A dropped pass may only have prepared the program for the faulty one. Dropped passes are therefore suspected only
    // if the earlier case still fails without the passes that the result needs.
    const needed = passesOf(result, context);
    const dropped = passesOf(earlier, context).filter((name) => !needed.includes(name));
    const isSamePass = dropped.length === 0 || (await this.isCuredBy(lossOfPasses(needed), earlier));
    return [...losses, ...(isSamePass ? [] : dropped.map((name) => lossOfPasses([name])))].slice(
      0,
      MAX_TRIED,
    );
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
   * Returns an edit for each other compile target, to test whether the failure depends on the target. A failure at run
   * time gets no such edit, because it is already judged against a reference for correct behaviour.
   */
  private otherTargets({ flags }: Case): Loss[] {
    const {
      pipeline: [{ toolchain }],
      plan,
    } = this.oracle.config;
    return (plan ? [] : (toolchain.otherTargets?.(flags) ?? [])).map((target) => ({
      what: `the target, since it compiles for ${target}`,
      edit: (testCase) => ({
        ...testCase,
        flags: toolchain.withTarget?.(testCase.flags, target) ?? testCase.flags,
      }),
    }));
  }

  /**
   * Tiny shapes can take another path through the compiler, to another bug with the same message. A change of the float
   * type tells the two apart if it cures the program at its own sizes, and not at the tiny ones.
   */
  private otherFloatType(earlier: Case, result: Case): Loss[] {
    const { plan, wanted } = this.oracle.config;
    const isResized = keptOps(earlier.program, result.program).some(
      (op) => typesOf(op) !== typesOf(graphOf(result.program).op(op.id) ?? op),
    );
    const from = changeableElementsOf(result.program).find(isFloat);
    const [to] = relativesOf(from ?? "");
    if (!isResized || plan || rulesOf(wanted).isHiddenByChance || !from || !to) return [];
    const edit = editing((program) => withElement(program, from, to).at(-1));
    return [{ what: `its sizes, at which it compiles in ${to}`, edit }];
  }

  private async steadyAmong(cures: readonly Loss[], earlier: Case): Promise<Loss[]> {
    // Repeating a test of a limit would cost that limit each time, and such failures are hardly ever flaky.
    if (rulesOf(this.oracle.config.wanted).limit) return [...cures];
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
