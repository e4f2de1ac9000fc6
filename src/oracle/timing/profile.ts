/**
 * A profile times each distinct op of a model on its own. An op alone is not fused with its neighbours, so a profile
 * says where to look, and its times need not add up to the model's.
 */
import { isolateWithShapes } from "../../mlir-edit/edits/isolate.ts";
import type { Id, Op, Program } from "../../mlir-edit/ir/ir.ts";
import { distinctComputations } from "../../mlir-edit/ir/repeats.ts";
import { elementCount } from "../../mlir-edit/ir/types.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Case } from "../../reduce/search/case.ts";
import type { Pipeline } from "../../toolchains/pipeline.ts";
import { callOf } from "../data/entry.ts";
import { isFeedable } from "../data/feed.ts";
import type { Recorder } from "../data/recorder.ts";
import type { ValueReference } from "../references/values.ts";
import { runTest } from "../run-test.ts";
import type { Runner, RunOptions } from "../runner.ts";
import { fromDocument } from "../source.ts";
import type { Reference } from "../test.ts";
import { leastOf, TimingError } from "./rounds.ts";
import { pipelineTimer } from "./timer.ts";

/** The time that the model spends in the ops that are like `op`, all together. */
export interface OpTime {
  readonly op: Op;
  readonly count: number;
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

/** Each op costs a compile for each side, so only this many are timed: those that touch the most data. */
const MAX_OPS = 32;

export const excessOf = ({ seconds, referenceSeconds = 0 }: OpTime): number => seconds - referenceSeconds;

/** Returns the ops that could be timed, starting with the one that adds most to the reference's time. */
export async function profileOf(model: Case, profiling: Profiling): Promise<OpTime[]> {
  const all = distinctComputations(model.program);
  const weightOf = ({ op, count }: (typeof all)[number]): number =>
    count *
    [...op.operands, ...op.results].reduce((sum, { type }) => sum + (elementCount(type) ?? Infinity), 0);
  const heaviest = new Set(all.toSorted((a, b) => weightOf(b) - weightOf(a) || 0).slice(0, MAX_OPS));
  const times: OpTime[] = [];
  // The last op goes first, because recording its inputs also records those of the ops before it.
  for (const { op, count, constants } of all.filter((each) => heaviest.has(each)).reverse()) {
    const piece = isolateWithShapes(model.program, [...constants, op], { canBeArgument: isFeedable });
    const [own, reference] = (piece && (await timePiece(piece, model, profiling))) ?? [];
    if (own !== undefined)
      times.push({ op, count, seconds: count * own, referenceSeconds: reference && count * reference });
  }
  return times.sort((a, b) => excessOf(b) - excessOf(a));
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
