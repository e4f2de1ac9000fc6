/**
 * Measures how far rounding can move the results of a reference that is another pipeline. Its ops cannot be reached
 * one by one, so the compiled program is run again on inputs that are moved by a step or two of their type.
 */

import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { isUsedAsSetting } from "../../mlir-edit/ir/settings.ts";
import { numbersOf, tensorOf, type Tensor } from "../../tensors/tensor.ts";
import type { Call } from "../execute.ts";

/** The relative size of a nudge. For f32 and f64 it is many steps, because functions such as `exp` are approximated. */
const STEPS: Readonly<Record<string, number>> = { bf16: 2 ** -6, f16: 2 ** -9, f32: 2 ** -17, f64: 2 ** -17 };
/** The runs come in pairs with opposite nudges, so that a tie is broken both ways. */
const PAIRS = 6;

export interface NudgedRuns {
  readonly call: Call;
  readonly outputs: readonly Tensor[];
  /** The narrowest float type in which the program computes. */
  readonly narrowest: string;
  /** Runs the program on other inputs. The list is empty if the run fails. */
  readonly run: (inputs: readonly Tensor[]) => Promise<readonly Tensor[]>;
  /** Says whether these spreads excuse any element. If those of the first pair do not, no more runs are made. */
  readonly excuseAny: (spreads: readonly (Tensor | undefined)[]) => boolean;
}

export async function spreadsByNudging(runs: NudgedRuns): Promise<(Tensor | undefined)[] | undefined> {
  const { call, outputs, narrowest, run, excuseAny } = runs;
  const steps = call.inputs.map(({ element }, position) =>
    element in STEPS && !isSettingAt(call, position)
      ? Math.max(STEPS[element] ?? 0, STEPS[narrowest] ?? 0)
      : 0,
  );
  if (steps.every((step) => step === 0)) return undefined;

  const before = outputs.map(numbersOf);
  const moves = before.map(({ length }) => new Float64Array(length));
  const spreads = (): Tensor[] =>
    moves.map((each, i) => {
      const { shape = [], element = "" } = outputs[i] ?? {};
      return {
        shape: element.startsWith("cf") ? [...shape, 2] : shape,
        element: "f64",
        data: Buffer.from(each.buffer),
      };
    });
  for (let pair = 0; pair < PAIRS && (pair !== 1 || excuseAny(spreads())); pair++) {
    for (const sign of [1, -1]) {
      const inputs = call.inputs.map((input, i) =>
        nudged(input, sign * (steps[i] ?? 0), pair * steps.length + i),
      );
      for (const [i, output] of (await run(inputs)).entries())
        noteMoves(moves[i], before[i], numbersOf(output));
    }
  }
  return spreads();
}

function isSettingAt({ parsed }: Call, position: number): boolean {
  const argument = parsed && argumentsOf(parsed.entry)[position];
  return !!argument && isUsedAsSetting(graphOf(parsed.program), argument);
}

function nudged(input: Tensor, step: number, seed: number): Tensor {
  if (step === 0) return input;
  const values = numbersOf(input);
  let state = Math.imul(seed + 1, 0x85ebca6b);
  const draw = (): number => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31;
  // A nudge of under half the step could be rounded away, so each is between half the step and the whole of it.
  const factor = (random: number): number => 1 + (step * (Math.sign(random) + random)) / 2;
  return { ...input, ...tensorOf(input.shape, input.element, (i) => (values[i] ?? 0) * factor(draw())) };
}

function noteMoves(
  moves: Float64Array | undefined,
  before: Float64Array | undefined,
  after: Float64Array,
): void {
  if (!moves || before?.length !== after.length) return;
  for (const [i, value] of after.entries()) {
    const isSame = value === before[i] || Object.is(value, before[i]);
    if (!isSame) moves[i] = Math.max(moves[i] ?? 0, Math.abs(value - (before[i] ?? 0)) || Infinity);
  }
}
