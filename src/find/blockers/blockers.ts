/**
 * Implements `--all`: reduces each failure, removes from the model every op at which the failure occurs, and repeats
 * until the rest of the model passes.
 */
import type { Job, Target } from "../../input/job.ts";
import { isParsed, type ParsedInput } from "../../input/load.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { isConstant } from "../../mlir-edit/ir/traits.ts";
import { countOps } from "../../mlir-edit/module.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Blocker, FindingSink, Observation, RemainderVerdict } from "../finder.ts";
import { failingPart } from "../whole-input.ts";
import { isSeenInInput, type Finding } from "../../oracle/config.ts";
import { isSameFailure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { fromDocument } from "../../oracle/source.ts";
import { genericConfig, type ReductionConfig } from "../../reduce/config.ts";
import { Reduction } from "../../reduce/reduction.ts";
import type { Session } from "../../session/session.ts";
import { beforeDeadline } from "../../system/scope.ts";
import { clip, plural } from "../../system/text.ts";
import { isArtefact, placeTestOf, type PlaceTest } from "./artefact.ts";
import { blockerFor, blockersLike } from "./grouping.ts";
import { endOfFailingChain, farPlaceOfError, patternOf, placesOf, type Pattern } from "./pattern.ts";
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
  await Promise.all(search.handedOver);
  const remainder = (["fails", "untried"] as const).find((each) => verdicts.includes(each)) ?? "passes";
  return { blockers, remainder };
}

/**
 * Finds the blockers of a model that has been changed since its `known` blockers were found, starting from its
 * `failures`. A known blocker that is still there is returned as a copy, which has only the sites that are left.
 */
export async function findLaterBlockers(
  job: Job,
  session: Session,
  input: ParsedInput,
  target: Target,
  failures: readonly Finding[],
  known: readonly Blocker[],
): Promise<Blocker[]> {
  const blockers = known.map((each): Blocker => ({ ...each, sites: new Set(), targets: new Set() }));
  await new BlockerSearch(job, session, input, blockers).clear(target, failures);
  return blockers.filter(({ sites }) => sites.size > 0);
}

const blockerOf = (finding: Finding): Blocker => ({
  finding,
  sites: new Set(),
  targets: new Set(finding.targets),
});

/** A failure, and how to reduce it. The reduction is run only when its pattern is first asked for. */
interface Suspect {
  readonly finding: Finding;
  readonly config: ReductionConfig<Program>;
  pattern(): Promise<Pattern | undefined>;
}

class BlockerSearch {
  /** The sink verifies and writes each blocker while the search goes on. These promises settle when it has. */
  readonly handedOver: Promise<void>[] = [];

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
      if (!(await this.shrinks(remainder, failures))) {
        session.warn(
          `${target.name}: found no op to cut out for "${clip(failures[0]?.failure.message ?? "", 120)}", so more may hide behind it.`,
        );
        return "fails";
      }
      while (await this.shrinks(remainder, await remainder.trySections()));
      await this.clearPieces(remainder);
      session.notify(
        `${target.name}: trying the rest of the model, ${plural(countOps(remainder.program), "op")}`,
      );
    }
    return remainder.isChecked ? "passes" : "untried";
  }

  /** Removes failures that the remainder is known to have, and returns whether that has made it smaller. */
  private async shrinks(remainder: Remainder, failures: readonly Finding[]): Promise<boolean> {
    const before = countOps(remainder.program);
    await this.removeAll(failures, remainder, false);
    return countOps(remainder.program) < before;
  }

  private async clearPieces(remainder: Remainder): Promise<void> {
    for (let hasHelped = true; hasHelped;) {
      const failures = await remainder.tryPieces();
      const distinct = failures.filter(
        ({ failure }, i) => !failures.slice(0, i).some((other) => isSameFailure(other.failure, failure)),
      );
      hasHelped = await this.removeAll(distinct, remainder, true);
    }
  }

  /**
   * Failures that are unlike every known blocker are sure to need a reduction, so they are reduced side by side. They
   * are still removed in order, so that the result does not depend on which reduction ends first.
   */
  private async removeAll(
    findings: readonly Finding[],
    remainder: Remainder,
    isInPiece: boolean,
  ): Promise<boolean> {
    const { scope, runner } = this.session;
    let reducing = 0;
    const jobs = (): number => Math.ceil(runner.config.pool.jobs / reducing);
    const suspectOf = async (finding: Finding): Promise<Suspect> => {
      const config = await this.configFor(finding, remainder.target);
      const reduce = (): Promise<Pattern | undefined> => {
        reducing++;
        return scope.track(this.patternFor(finding, config, jobs).finally(() => reducing--));
      };
      let pattern = this.isLikeReduced(finding) ? undefined : reduce();
      return { finding, config, pattern: () => (pattern ??= reduce()) };
    };
    const isMalformed = await Promise.all(findings.map((each) => scope.track(this.isMalformed(each))));
    const real = findings.filter((_, i) => !isMalformed[i]);
    let hasHelped = false;
    for (const suspect of await Promise.all(real.map((each) => scope.track(suspectOf(each)))))
      if (await this.remove(suspect, remainder, isInPiece)) hasHelped = true;
    return hasHelped;
  }

  /** A part of the model that does not verify has been broken by the cuts, so its error is not the compiler's bug. */
  private async isMalformed(finding: Finding): Promise<boolean> {
    const { failure, part } = finding;
    const { printer, style } = this.input;
    if (isSeenInInput(finding) || !part || !printer || !rulesOf(failure).canMeanInvalidInput) return false;
    return !(await printer.verifies(fromDocument(print(part.program, style)), this.session.scope.deadline));
  }

  private isLikeReduced(finding: Finding): boolean {
    return blockersLike(finding, this.blockers).some(({ pattern }) => pattern);
  }

  /** A failure that proves to be another site of a known blocker needs no reproducer, so its reduction ends early. */
  private async patternFor(
    finding: Finding,
    config: ReductionConfig<Program>,
    jobs: () => number,
  ): Promise<Pattern | undefined> {
    const { session, input, blockers } = this;
    if (this.isLikeReduced(finding)) {
      const rough = new Reduction(config, session, { jobs });
      const pattern = (await rough.tryRemovingOps()) && patternOf(input.program, rough.state);
      if (pattern && blockerFor(finding, pattern, blockers)?.pattern) return pattern;
    }
    const reduction = await new Reduction(config, session, { jobs }).run();
    session.scope.deadline.throwIfAborted();
    return reduction && patternOf(input.program, reduction.state);
  }

  private configFor(finding: Finding, { pipeline }: Target): Promise<ReductionConfig<Program>> {
    const onTarget = {
      ...finding,
      pipeline: finding.plan ? pipeline : failingPart(pipeline, finding.failure),
    };
    return genericConfig(this.job, this.session, onTarget, this.input);
  }

  /**
   * Deletes from the model every op at which a failure occurs, so that the failures behind it can show. An op that
   * fails only in a small excerpt of the model stays in the model, and is left out of later excerpts. Returns whether
   * any op was deleted or left out.
   */
  private async remove(suspect: Suspect, remainder: Remainder, isInPiece: boolean): Promise<boolean> {
    const { session, input, sink } = this;
    const { finding, config } = suspect;
    const test = placeTestOf(config, session);
    const testInRemainder = (ops: readonly Op[]): ReturnType<PlaceTest> => test(remainder.program, ops);
    const placesFor = (pattern: Pattern, known?: Op): Promise<Op[]> =>
      placesOf(pattern, remainder.program, async (ops) => (await testInRemainder(ops)) === "same", known);
    const record = (blocker: Blocker, places: readonly Op[]): true => {
      for (const { id } of places) blocker.sites.add(id);
      blocker.targets.add(remainder.target.name);
      remainder.cut(places);
      if (sink) this.handedOver.push(session.scope.track(sink.addBlocker(blocker, input)));
      return true;
    };

    for (const known of blockersLike(finding, this.blockers)) {
      if (!known.pattern) continue;
      const places = await placesFor(known.pattern);
      if (places.length > 0) return record(known, places);
      const end = !isInPiece && (await endOfFailingChain(known.pattern, remainder.program, testInRemainder));
      if (end) return record(known, [end]);
    }

    const pattern = await suspect.pattern();
    const [anchor] = graphOf(remainder.program).find(pattern ? [pattern.anchor.id] : []);
    if (!pattern || !anchor) return false;

    // If the failure needs more than a piece, its cause is often an earlier op whose every later user would fail in turn.
    const causes = finding.isLocal ? pattern.ops.filter((op) => !isConstant(op)) : [];
    const around = isInPiece ? remainder.program : undefined;
    if (await isArtefact(pattern, { model: input.program, part: config.start.program, around }, test)) {
      if (isInPiece) remainder.ignore([anchor]);
      else remainder.cut([anchor, ...causes]);
      return true;
    }

    const known = blockerFor(finding, pattern, this.blockers);
    const blocker = known ?? blockerOf(finding);
    if (!known) this.blockers.push(blocker);
    blocker.pattern ??= pattern;
    if (isInPiece) return record(blocker, [anchor, ...(await placesFor(pattern))]);
    // A reduction can move to a place that fails only once its surroundings are gone. The model's own failure is then
    // where its error points.
    const reported = farPlaceOfError(pattern, remainder.program, config.blame);
    const failing = reported && !(await placesFor(pattern)).includes(anchor) ? reported : anchor;
    const places = await placesFor(pattern, failing);
    remainder.cut(causes);
    return record(blocker, [failing, ...places]);
  }
}
