/**
 * Implements `--all`: reduces each failure, removes from the model every op at which the failure occurs, and repeats
 * until the rest of the model passes.
 */
import type { Job, Target } from "../../input/job.ts";
import { isParsed, type ParsedInput } from "../../input/load.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { kindOf, namesConstant } from "../../mlir-edit/ir/traits.ts";
import { countOps } from "../../mlir-edit/module.ts";
import type { Blocker, FindingSink, Observation, RemainderVerdict } from "../finder.ts";
import { failingPart } from "../whole-input.ts";
import type { Finding } from "../../oracle/config.ts";
import { isSameFailure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { genericConfig } from "../../reduce/config.ts";
import { Reduction } from "../../reduce/reduction.ts";
import type { Session } from "../../session/session.ts";
import { beforeDeadline } from "../../system/scope.ts";
import { clip, plural } from "../../system/text.ts";
import { isArtefact, placeTestOf } from "./artefact.ts";
import { patternOf, placesOf, type Pattern } from "./pattern.ts";
import { Remainder } from "./remainder.ts";

export async function findBlockers(
  job: Job,
  session: Session,
  { input, failures, passing }: Observation,
  sink?: FindingSink,
): Promise<{ blockers: readonly Blocker[]; remainder?: RemainderVerdict }> {
  const blockers = failures.map(blockerOf);
  if (!job.all) return { blockers };
  if (!isParsed(input)) {
    session.warn("--all needs a program that has a generic form, so only the first failures are reduced.");
    return { blockers, remainder: "untried" };
  }
  const search = new BlockerSearch(job, session, input, blockers, sink);
  const verdicts: RemainderVerdict[] = [];
  for (const target of job.targets.filter(({ name }) => !passing.includes(name))) {
    const own = failures.filter(({ targets }) => targets.includes(target.name));
    const verdict = own.length > 0 && (await beforeDeadline(session.scope, () => search.clear(target, own)));
    verdicts.push(verdict || "untried");
  }
  const remainder = (["fails", "untried"] as const).find((each) => verdicts.includes(each)) ?? "passes";
  return { blockers, remainder };
}

const blockerOf = (finding: Finding): Blocker => ({
  finding,
  sites: new Set(),
  targets: new Set(finding.targets),
});

class BlockerSearch {
  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: ParsedInput,
    private readonly blockers: Blocker[],
    private readonly sink?: FindingSink,
  ) {}

  /** Removes failures from the model on one target, beginning with those that the input shows there. */
  async clear(target: Target, first: readonly Finding[]): Promise<RemainderVerdict> {
    const { job, session, input } = this;
    const remainder = new Remainder(
      job,
      session,
      input,
      target,
      first.find(({ plan }) => plan),
    );
    for (let failures = first; failures.length > 0; failures = await remainder.tryWhole()) {
      const before = remainder.program;
      for (const finding of failures) await this.remove(finding, remainder, false);
      if (countOps(remainder.program) >= countOps(before)) {
        session.warn(
          `${target.name}: found no op to cut out for "${clip(failures[0]?.failure.message ?? "", 120)}", so more may hide behind it.`,
        );
        return "fails";
      }
      await this.clearPieces(remainder);
      session.notify(
        `${target.name}: trying the rest of the model, ${plural(countOps(remainder.program), "op")}`,
      );
    }
    return remainder.isChecked ? "passes" : "untried";
  }

  private async clearPieces(remainder: Remainder): Promise<void> {
    for (let hasHelped = true; hasHelped;) {
      const failures = await remainder.tryPieces();
      const distinct = failures.filter(
        ({ failure }, i) => !failures.slice(0, i).some((other) => isSameFailure(other.failure, failure)),
      );
      hasHelped = false;
      for (const finding of distinct) if (await this.remove(finding, remainder, true)) hasHelped = true;
    }
  }

  /**
   * Deletes from the model every op at which a failure occurs, so that the failures behind it can show. An op that
   * fails only in a small excerpt of the model stays in the model, and is left out of later excerpts. Returns whether
   * any op was deleted or left out.
   */
  private async remove(finding: Finding, remainder: Remainder, isInPiece: boolean): Promise<boolean> {
    const { job, session, input } = this;
    const { pipeline, name } = remainder.target;
    const onTarget = {
      ...finding,
      pipeline: finding.plan ? pipeline : failingPart(pipeline, finding.failure),
    };
    const config = await genericConfig(job, session, onTarget, input);
    const test = placeTestOf(config, session);
    const placesFor = (pattern: Pattern, known?: Op): Promise<Op[]> =>
      placesOf(
        pattern,
        remainder.program,
        async (ops) => (await test(remainder.program, ops)) === "same",
        known,
      );
    const record = async (blocker: Blocker, places: readonly Op[]): Promise<boolean> => {
      for (const { id } of places) blocker.sites.add(id);
      blocker.targets.add(name);
      remainder.cut(places);
      await this.sink?.addBlocker(blocker, input);
      return true;
    };

    const alike = this.blockers.filter((each) => each.finding === finding || isAlike(each.finding, finding));
    for (const known of alike) {
      const places = known.pattern ? await placesFor(known.pattern) : [];
      if (places.length > 0) return record(known, places);
    }

    const reduction = await new Reduction(config, session).run();
    session.scope.deadline.throwIfAborted();
    const pattern = reduction && patternOf(input.program, reduction.state);
    const [anchor] = graphOf(remainder.program).find(pattern ? [pattern.anchor.id] : []);
    if (!pattern || !anchor) return false;

    const around = isInPiece ? remainder.program : undefined;
    if (await isArtefact(pattern, { model: input.program, part: config.start.program, around }, test)) {
      if (isInPiece) remainder.ignore([anchor]);
      else remainder.cut([anchor]);
      return true;
    }

    const known =
      alike.find((each) => each.finding === finding) ??
      alike.find((each) => isOneBug(each, pattern)) ??
      this.blockers.find((each) => isSameUnlowered(each, finding, pattern));
    const blocker = known ?? blockerOf(finding);
    if (!known) this.blockers.push(blocker);
    blocker.pattern ??= pattern;
    return record(blocker, [anchor, ...(await placesFor(pattern, isInPiece ? undefined : anchor))]);
  }
}

const isAlike = ({ failure: a, targets }: Finding, { failure: b, targets: others }: Finding): boolean =>
  isSameFailure(a, b) &&
  a.isUnmatched === b.isUnmatched &&
  (!rulesOf(a).comparesResults || targets[0] === others[0]);

/** The same message on two kinds of op counts as two bugs, unless the message or the stack alone identifies a bug. */
function isOneBug({ finding, pattern }: Blocker, { anchor }: Pattern): boolean {
  const { grouping } = rulesOf(finding.failure);
  return (
    grouping === "key" || grouping === "stack" || (!!pattern && kindOf(pattern.anchor) === kindOf(anchor))
  );
}

/** An op that cannot be lowered is one bug, whether the error names that op or a constant that it uses. */
function isSameUnlowered(
  { finding: known, pattern }: Blocker,
  { failure }: Finding,
  { anchor }: Pattern,
): boolean {
  const failures = [known.failure, failure];
  return (
    !!pattern &&
    kindOf(pattern.anchor) === kindOf(anchor) &&
    known.failure.isUnmatched === failure.isUnmatched &&
    failures.every(({ message }) => message.startsWith("failed to legalize operation")) &&
    failures.some(({ op }) => namesConstant(op)) &&
    failures.every(({ op }) => namesConstant(op) || op === kindOf(anchor))
  );
}
