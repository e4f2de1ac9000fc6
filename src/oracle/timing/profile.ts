/**
 * A profile times the distinct ops of a model, each on its own. An op alone is not fused with its neighbours, so a profile
 * says where to look, and its times need not add up to the model's.
 */
import { isDeepStrictEqual } from "node:util";
import { isolateWithShapes } from "../../mlir-edit/edits/isolate.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { distinctComputations, type Computation } from "../../mlir-edit/ir/repeats.ts";
import { hasTrait, kindOf } from "../../mlir-edit/ir/traits.ts";
import { tensorType } from "../../mlir-edit/ir/types.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Case } from "../../reduce/search/case.ts";
import { countOf } from "../../tensors/tensor.ts";
import type { Pipeline } from "../../toolchains/pipeline.ts";
import { callOf } from "../data/entry.ts";
import { isFeedable } from "../data/feed.ts";
import type { Recorder } from "../data/recorder.ts";
import type { ValueReference } from "../references/values.ts";
import { runTest } from "../run-test.ts";
import type { Runner, RunOptions } from "../runner.ts";
import { fromDocument } from "../source.ts";
import type { Reference } from "../test.ts";
import { gapOf, leastOf, TimingError, type Timing } from "./rounds.ts";
import { pipelineTimer } from "./timer.ts";

/** The time that the model spends in the ops that are like `op`, all together. */
export interface OpTime extends Omit<Computation, "constants"> {
  readonly seconds: number;
  readonly referenceSeconds?: number;
}

export interface Profiling {
  readonly runner: Runner;
  readonly pipeline: Pipeline;
  readonly reference?: ValueReference;
  /** The recorder gives each op the data that it gets in the model, on which its time can depend. */
  readonly recorder: Recorder;
  readonly entry: Id;
  readonly options: RunOptions;
}

/**
 * Each op costs a compile for each side, so not all are timed. This many are those that touch the most data. As many
 * again are of the other kinds, because an op such as a sort can be slow on little data.
 */
const HEAVIEST = 14;

export const excessOf = ({
  seconds,
  referenceSeconds = 0,
}: Pick<OpTime, "seconds" | "referenceSeconds">): number => seconds - referenceSeconds;

/** Returns the share of a slowdown's gap that the ops of these kinds have. */
export const shareOf = (profile: readonly OpTime[], kinds: readonly string[], timing: Timing): number =>
  profile.reduce((sum, each) => sum + (kinds.includes(kindOf(each.op)) ? excessOf(each) : 0), 0) /
  gapOf(timing);

/** An op explains much of a slowdown if the ops of its kind have this share of the gap. */
const LARGE_SHARE = 0.25;

/** Returns the ratio of the op that adds most to the gap, provided that it explains much of the slowdown. */
export function mainRatioIn(profile: readonly OpTime[], timing: Timing): number | undefined {
  const [main] = profile;
  if (!main?.referenceSeconds || shareOf(profile, [kindOf(main.op)], timing) < LARGE_SHARE) return undefined;
  return main.seconds / main.referenceSeconds;
}

export const countText = ({ count, isConditional }: Pick<OpTime, "count" | "isConditional">): string =>
  isConditional ? `${count} (in a loop or branch)` : `${count}`;

/** Returns the ops that could be timed, starting with the one that adds most to the reference's time. */
export async function profileOf(model: Case, profiling: Profiling): Promise<OpTime[]> {
  const times: OpTime[] = [];
  // The last op goes first, because recording its inputs also records those of the ops before it.
  for (const { constants, ...computation } of worthTiming(model.program).reverse()) {
    const { op, count } = computation;
    const piece = isolateWithShapes(model.program, [...constants, op], { canBeArgument: isFeedable });
    const [own, reference] = (piece && (await timePiece(piece, model, profiling))) ?? [];
    if (own !== undefined)
      times.push({ ...computation, seconds: count * own, referenceSeconds: reference && count * reference });
  }
  return times.sort((a, b) => excessOf(b) - excessOf(a));
}

/** Guesses the number of elements of a type. A dynamic dimension is mostly a small one, such as that of the batch. */
const sizeOf = (type: string): number => countOf((tensorType(type)?.shape ?? []).map((size) => size ?? 8));

/** A reshape does no work in the model, and neither does a cast between two dialects' types for one tensor. */
const doesNoWork = (op: Op): boolean =>
  hasTrait(op, "reshape") ||
  (hasTrait(op, "converts") &&
    isDeepStrictEqual(tensorType(op.operands[0]?.type ?? ""), tensorType(op.results[0]?.type ?? "")));

/** Returns the ops to time, in program order. */
function worthTiming(program: Program): Computation[] {
  const all = distinctComputations(program).filter(({ op }) => !doesNoWork(op));
  const weightOf = ({ op, count }: Computation): number =>
    count * [...op.operands, ...op.results].reduce((sum, { type }) => sum + sizeOf(type), 0);
  const ranked = all.toSorted((a, b) => weightOf(b) - weightOf(a));
  const isFirstOfKind = (each: Computation): boolean =>
    ranked.find(({ op }) => kindOf(op) === kindOf(each.op)) === each;
  const chosen = [
    ...ranked.slice(0, HEAVIEST),
    ...ranked.slice(HEAVIEST).filter(isFirstOfKind).slice(0, HEAVIEST),
  ];
  return all.filter((each) => chosen.includes(each));
}

async function timePiece(
  program: Program,
  model: Case,
  { runner, pipeline, reference, recorder, entry, options }: Profiling,
): Promise<readonly number[] | undefined> {
  const inputs = await recorder.inputsFor({ ...model, program }, [model]);
  if (!inputs) return undefined;
  const [source, call] = [fromDocument(print(program, "plain")), callOf(program, entry, inputs)];
  return (await runTest(runner, { pipeline, source, call, reference: onlyTiming(reference) }, options))
    .callSeconds;
}

/** Returns a reference that judges nothing, and only puts the times of both sides into the outcome. */
const onlyTiming = (other: ValueReference | undefined): Reference => ({
  keyFor: (call) => ["profile", ...(other?.keyFor(call) ?? [])],
  compare: (runner, { pipeline, source, call }, options) =>
    runner.config.scope.scratch.withFolder(async (folder) => {
      if (!call) throw new Error("only a call can be timed");
      const outcome = { failures: [], matched: true, seconds: 0, output: "" };
      const timed = { source, call, folder };
      const making = [
        pipelineTimer(runner, pipeline, timed, options),
        other?.timerFor?.(runner, timed, options),
      ].filter((each) => each !== undefined);
      try {
        // If one of the two rejects, the other's process must end before the folder is removed.
        await Promise.allSettled(making);
        const timers = await Promise.all(making);
        return { ...outcome, callSeconds: await runner.config.pool.alone(() => leastOf(timers)) };
      } catch (error) {
        if (error instanceof TimingError) return { ...outcome, undecided: error.message };
        throw error;
      }
    }),
});
