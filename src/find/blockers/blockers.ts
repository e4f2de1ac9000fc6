/** `--all`: reduces each failure, cuts its places out of the model, and goes on until the rest passes. */
import type { Job, Target } from "../../input/job.ts";
import { isParsed, type ParsedInput } from "../../input/load.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op } from "../../mlir-edit/ir/ir.ts";
import { kindOf } from "../../mlir-edit/ir/traits.ts";
import { countOps } from "../../mlir-edit/module.ts";
import type { Observation } from "../observe.ts";
import { failingPart } from "../whole-input.ts";
import type { Finding } from "../../oracle/config.ts";
import { isSameFailure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { genericConfig } from "../../reduce/config.ts";
import { Reduction } from "../../reduce/reduction.ts";
import type { Summary } from "../../result/summary.ts";
import type { Session } from "../../session/session.ts";
import { beforeDeadline } from "../../system/scope.ts";
import { clip, plural } from "../../system/text.ts";
import { isChangedByCuts, passesInContext, placeTestOf } from "./artefact.ts";
import { patternOf, placesOf, type Pattern } from "./pattern.ts";
import { Remainder } from "./remainder.ts";

/** A distinct failure of the model. */
export interface Blocker {
  readonly finding: Finding;
  readonly pattern?: Pattern;
  /** The ops of the input at which it occurs. */
  readonly sites: Set<Id>;
  readonly targets: Set<string>;
}

export interface Blockers {
  readonly blockers: readonly Blocker[];
  /** Absent without `--all`. */
  readonly remainder?: Summary["remainder"];
}

/** `onBlocker` is called when a blocker is found, and again whenever it gains sites or targets. */
export async function findBlockers(
  job: Job,
  session: Session,
  { input, failures }: Observation,
  onBlocker: (blocker: Blocker) => Promise<void> = () => Promise.resolve(),
): Promise<Blockers> {
  const blockers = failures.map((finding) => blockerOf(finding));
  if (!job.all) return { blockers };
  if (!isParsed(input)) {
    session.warn("--all needs a program that has a generic form, so only the first failures are reduced.");
    return { blockers, remainder: "untried" };
  }
  const search = new BlockerSearch(job, session, input, blockers, onBlocker);
  const verdicts: Blockers["remainder"][] = [];
  for (const target of job.targets) {
    const own = failures.filter(({ targets }) => targets.includes(target.name));
    if (own.length > 0)
      verdicts.push((await beforeDeadline(session.scope, () => search.clear(target, own))) ?? "untried");
  }
  const remainder = (["fails", "untried"] as const).find((each) => verdicts.includes(each)) ?? "passes";
  return { blockers, remainder };
}

interface Growing extends Blocker {
  pattern?: Pattern;
}

const blockerOf = (finding: Finding): Growing => ({
  finding,
  sites: new Set(),
  targets: new Set(finding.targets),
});

class BlockerSearch {
  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly input: ParsedInput,
    private readonly blockers: Growing[],
    private readonly onBlocker: (blocker: Blocker) => Promise<void>,
  ) {}

  /** Removes failures from the model on one target, beginning with those that the input shows there. */
  async clear(target: Target, first: readonly Finding[]): Promise<Blockers["remainder"]> {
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

  /** Returns whether it has found any op to cut out or to ignore. */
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
      await this.onBlocker(blocker);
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

    const isArtefact =
      isChangedByCuts(pattern, input.program, config.start.program) ||
      (isInPiece && (await passesInContext(pattern, remainder.program, test)));
    if (isArtefact) {
      if (isInPiece) remainder.ignore([anchor]);
      else remainder.cut([anchor]);
      return true;
    }

    const known =
      alike.find((each) => each.finding === finding) ?? alike.find((each) => isOneBug(each, pattern));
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

/** One message on two kinds of op is two bugs, unless the message or the stack alone tells a bug. */
function isOneBug({ finding, pattern }: Blocker, { anchor }: Pattern): boolean {
  const { grouping } = rulesOf(finding.failure);
  return (
    grouping === "key" || grouping === "stack" || (!!pattern && kindOf(pattern.anchor) === kindOf(anchor))
  );
}
