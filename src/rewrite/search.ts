/** The search tries rewrites on a small failing program, and combines them where one leads to an op that fails in turn. */
import { culpritIn } from "../mlir-edit/culprit.ts";
import { isolateWithShapes } from "../mlir-edit/edits/isolate.ts";
import { dropDeadOps } from "../mlir-edit/edits/tidy.ts";
import { graphOf, indexBy } from "../mlir-edit/ir/graph.ts";
import { edit, type Id, type Op, type Program } from "../mlir-edit/ir/ir.ts";
import { hasTrait, isBoilerplate, isConstant, kindOf } from "../mlir-edit/ir/traits.ts";
import { elementOf } from "../mlir-edit/ir/types.ts";
import { replaceOps } from "../mlir-edit/ir/walk.ts";
import { blameIn } from "../oracle/blame.ts";
import { publicFunctions } from "../oracle/data/entry.ts";
import { isSameFailure, type Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { anchorsFor } from "../reduce/passes/slice.ts";
import { describeCure, describeProof } from "./describe.ts";
import type { Claim, Proof, Prover } from "./prover.ts";
import type { Replacement, Rewrite } from "./rewrite.ts";
import { barrier } from "./rewrites/barrier.ts";
import { REWRITES } from "./rewrites/index.ts";

/** A subject is a small program for which a way past a failure is wanted. */
export interface Subject extends Pick<Claim, "original" | "pipelines" | "options"> {
  readonly wanted: Failure;
  /** The ops to rewrite, the likeliest first. */
  readonly suspects: readonly Op[];
}

/** A step is one way to rewrite, applied to all ops of one kind and element type. */
export interface Step extends Pick<Replacement, "how" | "narrows" | "decomposition"> {
  readonly rewrite: Rewrite;
  readonly kind: string;
  readonly likeness: string;
  readonly replacements: ReadonlyMap<Id, readonly Op[]>;
}

/** A cure is a list of steps after which the program works. */
export interface Cure {
  readonly steps: readonly Step[];
  readonly program: Program;
  readonly checkedAgainst?: string;
}

/** The search gives up after this many programs. It tries fewer if each may take the whole limit on time or memory. */
const [MAX_TRIES, MAX_SLOW_TRIES] = [60, 8];
const MAX_STEPS = 8;

/** Makes the same steps in a program that holds the subject's ops, such as the model. */
export const withSteps = (program: Program, steps: readonly Step[]): Program =>
  dropDeadOps(
    program,
    steps.reduce((each, { replacements }) => replaceOps(each, replacements), program),
  );

/** Returns the ops of a program that compute something, with the blamed one first and then the later ones. */
export function suspectsIn(program: Program, blamed: readonly Id[], named?: string): Op[] {
  const graph = graphOf(program);
  const computes = (op: Op): boolean =>
    op.results.length > 0 &&
    !isBoilerplate(op) &&
    !isConstant(op) &&
    !hasTrait(op, "trivial") &&
    !hasTrait(op, "global");
  return [...new Set([culpritIn(program, blamed, named) ?? [], graph.ops.toReversed()].flat())].filter(
    computes,
  );
}

const likenessOf = (op: Op): string =>
  [kindOf(op), ...[...op.operands, ...op.results].map(({ type }) => elementOf(type))].join();

const groupsOf = (ops: readonly Op[]): Op[][] => [...indexBy(ops, (op) => [likenessOf(op)]).values()];

export class CureSearch {
  private triesLeft: number;

  constructor(
    private readonly prover: Prover,
    private readonly subject: Subject,
  ) {
    this.triesLeft = rulesOf(subject.wanted).limit ? MAX_SLOW_TRIES : MAX_TRIES;
  }

  /** Returns the least invasive cure. One that narrows the program is returned only if there is no other. */
  find(): Promise<Cure | undefined> {
    const { original, suspects } = this.subject;
    return this.tryRewrites([], original.program, groupsOf(suspects), REWRITES);
  }

  /** Returns a cure that starts as one has that was found for the same failure elsewhere. */
  async repeat({ steps: [first] }: Cure): Promise<Cure | undefined> {
    const { original, suspects } = this.subject;
    const ops = suspects.filter((op) => kindOf(op) === first?.kind);
    return first && ops.length > 0
      ? this.tryRewrite([], original.program, first.rewrite, ops, first.how)
      : undefined;
  }

  private async tryRewrites(
    steps: readonly Step[],
    program: Program,
    groups: readonly Op[][],
    rewrites: readonly Rewrite[],
  ): Promise<Cure | undefined> {
    for (const rewrite of rewrites) {
      for (const ops of groups) {
        const cure = await this.tryRewrite(steps, program, rewrite, ops);
        if (cure) return cure;
      }
      const cure = rewrite === barrier && (await this.tryAllBarriers(steps, program, groups));
      if (cure) return cure;
    }
    return undefined;
  }

  /** An op may fail when it is fused with either of its neighbours, so that no one barrier is enough. */
  private async tryAllBarriers(
    steps: readonly Step[],
    program: Program,
    groups: readonly Op[][],
  ): Promise<Cure | undefined> {
    const barriers: Step[] = [];
    for (const ops of groups) barriers.push(...(await this.stepsFor(program, barrier, ops)).slice(-1));
    return barriers.length > 1
      ? this.complete([...steps, ...barriers], withSteps(program, barriers))
      : undefined;
  }

  private async tryRewrite(
    steps: readonly Step[],
    program: Program,
    rewrite: Rewrite,
    ops: readonly Op[],
    how?: string,
  ): Promise<Cure | undefined> {
    for (const step of this.triesLeft > 0 ? await this.stepsFor(program, rewrite, ops) : []) {
      const isRepeat = steps.some((each) => each.likeness === step.likeness && each.how === step.how);
      if ((how ?? step.how) !== step.how || isRepeat || (step.narrows && steps.length > 0)) continue;
      const cure = await this.complete([...steps, step], withSteps(program, [step]));
      if (cure) return cure;
    }
    return undefined;
  }

  private async stepsFor(program: Program, rewrite: Rewrite, ops: readonly Op[]): Promise<Step[]> {
    const { framework, lookup } = this.prover.config;
    const context = { program, framework, signal: lookup.scope.deadline };
    const proposed: (readonly [Op, Replacement])[] = [];
    for (const op of ops) for (const each of await rewrite.propose(op, context)) proposed.push([op, each]);
    return [...indexBy(proposed, ([, { how }]) => [how]).values()].flatMap((alike) =>
      alike.slice(0, 1).map(([first, { how, narrows, decomposition }]) => ({
        ...{ rewrite, how, narrows, decomposition, kind: kindOf(first), likeness: likenessOf(first) },
        replacements: new Map(
          alike.map(([{ id, location }, { ops: made }]) => [id, made.map((op) => edit(op, { location }))]),
        ),
      })),
    );
  }

  /** Returns the steps as a cure if the program works. If it does not, the op that fails now is rewritten in turn. */
  private async complete(steps: readonly Step[], program: Program): Promise<Cure | undefined> {
    if (this.triesLeft-- <= 0) return undefined;
    const isNarrowing = steps.some(({ narrows }) => narrows);
    const proof = await this.prover.prove({ ...this.subject, rewritten: program, isNarrowing });
    this.prover.config.emit({
      type: "detail",
      message: `${describeCure({ steps })}: ${describeProof(proof)}`,
    });
    if (proof.verdict === "holds") {
      const counts = proof.checkedAgainst !== undefined || steps.every(({ rewrite }) => rewrite.isExact);
      return counts ? { steps, program, checkedAgainst: proof.checkedAgainst } : undefined;
    }
    const { failure } = proof;
    if (!failure || steps.length >= MAX_STEPS || isNarrowing) return undefined;
    const suspects = this.suspectsAfter(program, failure);
    const failing = await this.failingAlone(program, suspects, failure);
    // A barrier only keeps ops apart, so it cannot help an op that fails on its own. It is all that helps if none does.
    if (failing.length > 0)
      return this.tryRewrites(
        steps,
        program,
        failing,
        REWRITES.filter((each) => each !== barrier),
      );
    const hasBarrier = steps.some(({ rewrite }) => rewrite === barrier);
    return hasBarrier
      ? undefined
      : this.tryRewrites(steps, program, groupsOf(suspects).slice(0, 1), [barrier]);
  }

  /** An op of the subject is a suspect only if the failure has changed, because otherwise the steps have not helped. */
  private suspectsAfter(program: Program, failure: Failure): Op[] {
    const { original, wanted } = this.subject;
    const hasChanged = !isSameFailure(wanted, failure, "same-key");
    return suspectsIn(program, blameIn(failure, program, "plain").ops, failure.op).filter(
      ({ id }) => hasChanged || !graphOf(original.program).op(id),
    );
  }

  /**
   * Finds a suspect that fails on its own. Returns it with the ops like it as one group, and then the groups of the ops
   * in its body.
   */
  private async failingAlone(program: Program, suspects: readonly Op[], failure: Failure): Promise<Op[][]> {
    const graph = graphOf(program);
    // An op in the body of a loop nest would be compiled for the host if it were taken out, so the whole nest is tried.
    const waiting = groupsOf([...new Set(suspects.flatMap((op) => anchorsFor(graph, [op]).slice(0, 1)))]);
    // The blamed op is nearly always the one that fails, so it is tried before the others are started.
    for (let count = 1; waiting.length > 0; count = this.prover.config.runner.config.pool.jobs) {
      const next = waiting.splice(0, count);
      const proofs = await Promise.all(next.map((ops) => this.tryAlone(program, ops, failure)));
      const failing = next.find((_, i) => proofs[i]?.verdict === "fails");
      if (failing) return groupsOf(suspects.filter((op) => failing.some((each) => graph.contains(each, op))));
    }
    return [];
  }

  private async tryAlone(whole: Program, ops: readonly Op[], { stage }: Failure): Promise<Proof | undefined> {
    const program = isolateWithShapes(whole, ops);
    const [entry] = program ? publicFunctions(program) : [];
    if (!program || !entry) return undefined;
    const claim = {
      ...this.subject,
      original: { program, entry, narrowed: this.subject.original.narrowed },
      rewritten: program,
    };
    return this.prover.config.lookup.scope.track(
      stage === "run" ? this.prover.prove(claim) : this.prover.compiles(claim),
    );
  }
}
