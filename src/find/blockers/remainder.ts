import type { Job, Target } from "../../input/job.ts";
import type { ParsedInput } from "../../input/load.ts";
import { planRun } from "../../input/run.ts";
import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { distinctNeighbourhoods } from "../../mlir-edit/ir/repeats.ts";
import { losesGlobalStore } from "../../mlir-edit/ir/semantics.ts";
import { countOps } from "../../mlir-edit/module.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import { judge } from "../../oracle/check.ts";
import { isSameFailure } from "../../oracle/failure.ts";
import { compilePieces, failuresOfPart, piecesOf } from "../pieces.ts";
import { planFor, referenceForAnyProgram, runPartOf, type Finding } from "../../oracle/config.ts";
import { entryIn } from "../../oracle/data/entry.ts";
import { feed, isFeedable } from "../../oracle/data/feed.ts";
import { Recorder } from "../../oracle/data/recorder.ts";
import { fromDocument } from "../../oracle/source.ts";
import { runTest } from "../../oracle/run-test.ts";
import { idsOf } from "../../reduce/search/pass.ts";
import { SMALL_PROGRAM } from "../../reduce/search/size.ts";
import { pipelineReference } from "../../oracle/references/pipeline.ts";
import type { Session } from "../../session/session.ts";
import { cutOut } from "./pattern.ts";
import { isWellInside, placeOf, sectionAround } from "./section.ts";

/** The remainder is a model on one target, without the ops of the failures that have been found so far. */
export class Remainder {
  program: Program;
  /**
   * Whether the model, without the ops of its known failures, was last tested as fully as the user asked. The field is
   * false if that test skipped something, such as running the program or comparing its results.
   */
  isChecked = true;
  /**
   * The groups of ops that have been compiled apart from the model without failing, and need not be compiled that way
   * again. Each entry is the ids of one group's ops, joined by commas.
   */
  private readonly passed = new Set<string>();
  /** The ops that fail only when compiled in a small excerpt of the model. Later excerpts leave these ops out. */
  private readonly ignored = new Set<Id>();
  /** The ids of the ops of each section that has shown a failure of the whole remainder, and has not passed since. */
  private sections: Id[][] = [];

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: ParsedInput,
    readonly target: Target,
    /** How the original model was run on this target, and with which input data, if it got as far as running. */
    private readonly run?: Pick<Finding, "plan" | "inputs">,
  ) {
    this.program = input.program;
  }

  /** Deletes ops from the model. An op that cannot be deleted would keep failing, so it is never tested alone again. */
  cut(ops: readonly Op[]): void {
    this.program = cutOut(this.program, ops, { canBeArgument: this.job.run && isFeedable });
    this.ignore(ops);
  }

  ignore(ops: readonly Op[]): void {
    for (const { id } of ops) this.ignored.add(id);
  }

  /**
   * Splits what is left of the model into small programs, compiles those that have not passed yet, and returns their
   * failures. A small model is not split, so nothing is returned for it.
   */
  async tryPieces(): Promise<Finding[]> {
    const { job, session, target, program, passed, ignored } = this;
    if (countOps(program) <= SMALL_PROGRAM) return [];
    const keyOf = (group: readonly Op[]): string => idsOf(group).join();
    const groups = [...distinctNeighbourhoods(program).values()].filter(
      (group) => !passed.has(keyOf(group)) && !group.some(({ id }) => ignored.has(id)),
    );
    const pieces = piecesOf(groups);
    const found = await compilePieces(job, session, target, { ...this.input, program }, pieces, {
      findsRunaways: true,
    });
    for (const group of pieces.filter((_, i) => found[i]?.length === 0).flat()) passed.add(keyOf(group));
    return found.flat();
  }

  /** Compiles again the sections that have failed, and returns the failures that were hidden in them. */
  async trySections(): Promise<Finding[]> {
    const { program } = this;
    const failing = async (ids: readonly Id[]): Promise<Finding[]> => {
      const section = graphOf(program).find(ids);
      return (await this.compileSection(section)).filter((finding) => {
        const place = placeOf(finding, program);
        return place && !this.ignored.has(place.id) && isWellInside(place, section, program);
      });
    };
    const found = await Promise.all(this.sections.map(failing));
    this.sections = this.sections.filter((_, i) => found[i]?.length);
    return found.flat().map((finding) => ({ ...finding, isLocal: true }));
  }

  async tryWhole(): Promise<Finding[]> {
    const { job, session, target, program, input } = this;
    const { plan, inputs } = await this.planRun();
    const test = {
      pipeline: target.pipeline,
      source: fromDocument(print(program, input.style)),
      ...(plan && runPartOf(plan, { program, flags: [], inputs })),
    };
    const outcome = await runTest(session.runner, test, { ...job.limits, signal: session.scope.deadline });
    const isInconclusive = judge(outcome).verdict === "inconclusive";
    const wantsComparison = !!target.reference || !!job.run?.command.expected.length;
    this.isChecked = !isInconclusive && (!job.run || (!!plan && (!!plan.reference || !wantsComparison)));
    if (isInconclusive) return [];
    const failures: Finding[] = [];
    for (const finding of failuresOfPart(job, target, { ...input, program }, outcome, "remainder"))
      failures.push(
        finding.failure.stage === "run"
          ? { ...finding, plan: planFor(finding.failure, plan), inputs }
          : await this.narrowed(finding),
      );
    return failures;
  }

  /** Lets a failure's reduction start from its section, if that fails in the same way and at the same op. */
  private async narrowed(finding: Finding): Promise<Finding> {
    const { program } = this;
    const place = placeOf(finding, program);
    const section = place && sectionAround(place, program);
    if (!section) return finding;
    const same = (await this.compileSection(section)).find(
      (each) => isSameFailure(each.failure, finding.failure) && placeOf(each, program) === place,
    );
    if (same) this.sections.push(idsOf(section));
    return same ? { ...same, origin: finding.origin, isLocal: true } : finding;
  }

  private async compileSection(section: readonly Op[]): Promise<Finding[]> {
    const { job, session, target, program, input } = this;
    return (await compilePieces(job, session, target, { ...input, program }, [[section]])).flat();
  }

  /**
   * Works out how to run the model now that its failing ops have been removed and their results have become arguments.
   * Those arguments get the values that they had in the original model if these can be recorded, or else generated
   * ones.
   */
  private async planRun(): Promise<Pick<Finding, "plan" | "inputs">> {
    const { job, session, target, program, input } = this;
    const [{ flags }] = target.pipeline;
    const { plan, inputs } =
      this.run ?? (job.run && planRun(job.run, input.program, flags, target.reference)) ?? {};
    const entry = plan?.entry !== undefined && entryIn(program, plan.entry);
    // A run that reads a global which is no longer set would fail in a way that the model does not.
    if (!plan || !entry || losesGlobalStore(input.program, program)) return {};
    const reference = target.reference ?? referenceForAnyProgram(plan);
    const recorder = new Recorder({
      ...session,
      entry: entry.id,
      reference: reference ?? pipelineReference(target.pipeline),
      options: { ...job.limits, signal: session.scope.deadline },
    });
    const rest = { program, flags, inputs };
    const fed =
      (await recorder.inputsFor(rest, [{ ...rest, program: input.program }])) ??
      feed(rest, argumentsOf(entry), inputs ?? new Map());
    return fed ? { plan: { ...plan, reference }, inputs: fed } : {};
  }
}
