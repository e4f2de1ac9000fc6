/** A trial is what a rewritten program is compared with: a reference, and the inputs on which it can run the original. */
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import type { Id, Op } from "../mlir-edit/ir/ir.ts";
import { indexesByData } from "../mlir-edit/ir/semantics.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { callOf } from "../oracle/data/entry.ts";
import type { Call } from "../oracle/execute.ts";
import { valueReference, type ValueReference } from "../oracle/references/values.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import { fromDocument, type Source } from "../oracle/source.ts";
import type { Tensor } from "../tensors/tensor.ts";
import { lacksDevice } from "../toolchains/messages.ts";
import {
  CHOICES,
  DATA_KINDS,
  hasDynamicSize,
  plainSamples,
  varied,
  type Callee,
  type Sample,
} from "./samples.ts";

/** The program that a rewrite must agree with. */
export interface Original extends Callee {
  /** The inputs on which the program has failed, if it fails at run time. */
  readonly failingSample?: Sample;
  /**
   * Yields the data that the arguments hold when the whole model is run. This is slow, and is needed only where made-up
   * sizes or integers are not legal.
   */
  readonly recordedSamples?: () => AsyncIterable<Sample>;
}

export interface Trial {
  /** The reference always runs the original program, whichever program it is asked about. */
  readonly reference?: ValueReference;
  readonly calls: readonly Call[];
}

/** A program with dynamic dimensions is tried with at least this many sizes. */
const MIN_SIZES = 2;

export const inputsOf = (entry: Op, sample: Sample): Map<Id, Tensor> =>
  new Map(argumentsOf(entry).flatMap(({ id }, i) => (sample[i] ? [[id, sample[i]]] : [])));

export const callWith = ({ program, entry }: Callee, sample: Sample): Call =>
  callOf(program, entry.id, inputsOf(entry, sample));

/** Returns a reference that runs `source` in place of the program under test. The call must be one of `source`. */
export const referenceRunning = (reference: ValueReference, source: Source): ValueReference =>
  valueReference({
    ...reference,
    keyFor: (call) => [...reference.keyFor(call), source.key],
    evaluate: (runner, _, call, options) => reference.evaluate(runner, source, call, options),
  });

/** Returns undefined if the reference cannot run the program on enough inputs. */
export async function trialOf(
  runner: Runner,
  original: Original,
  given: ValueReference,
  options: RunOptions,
): Promise<Trial | undefined> {
  const source = fromDocument(print(original.program, "plain"));
  const reference = referenceRunning(given, source);
  const isLegal = async (sample: Sample): Promise<boolean> =>
    (await reference.evaluate(runner, source, callWith(original, sample), options)).error === undefined;

  const bases = await legalBases(original, isLegal);
  if (!bases) return undefined;
  // A framework rejects an index that is out of range, but another target would read whatever memory is there.
  const mayChangeIntegers = given.framework !== undefined || !indexesByData(original.program);
  const samples = [...bases];
  for (const [i, kind] of DATA_KINDS.entries()) {
    const like = bases[i % bases.length] ?? [];
    for (const choice of CHOICES.slice(mayChangeIntegers ? 0 : 1)) {
      const sample = varied(original, like, kind, choice);
      if (!(await isLegal(sample))) continue;
      samples.push(sample);
      break;
    }
  }
  return { reference, calls: samples.map((sample) => callWith(original, sample)) };
}

/**
 * Where nothing knows the right values, a run still shows a crash. There is no such trial if the inputs may be to blame
 * for one: if they are made up and may hold indices or sizes that do not fit, or if one of the `others` fails on them too.
 */
export async function trialWithoutReference(
  runner: Runner,
  original: Original,
  others: readonly ValueReference[],
  options: RunOptions,
): Promise<Trial | undefined> {
  const { program, entry, failingSample } = original;
  if (failingSample) return { calls: [callWith(original, failingSample)] };
  if (hasDynamicSize(entry) || indexesByData(program)) return undefined;
  const source = fromDocument(print(program, "plain"));
  const runsElsewhere = async (sample: Sample): Promise<boolean> => {
    for (const other of others) {
      const { failures = [] } = await other.evaluate(runner, source, callWith(original, sample), options);
      if (failures.some((each) => each.stage === "run" && !lacksDevice(each))) return false;
    }
    return true;
  };
  for await (const sample of plainSamples(original, runsElsewhere))
    return { calls: [callWith(original, sample)] };
  return undefined;
}

/** Finds legal samples of enough different sizes, from which the others are made. */
async function legalBases(
  original: Original,
  isLegal: (sample: Sample) => Promise<boolean>,
): Promise<Sample[] | undefined> {
  const { entry, failingSample, recordedSamples } = original;
  const needed = hasDynamicSize(entry) ? MIN_SIZES : 1;
  const bases = failingSample && (await isLegal(failingSample)) ? [failingSample] : [];
  const hasEnough = (): boolean =>
    new Set(bases.map((sample) => sample.map(({ shape }) => shape).join(" "))).size >= needed;
  for await (const sample of plainSamples(original, isLegal)) bases.push(sample);
  for await (const sample of hasEnough() ? [] : (recordedSamples?.() ?? [])) {
    if (await isLegal(sample)) bases.push(sample);
    if (hasEnough()) break;
  }
  return hasEnough() ? bases : undefined;
}
