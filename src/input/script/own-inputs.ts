/** Chooses, among the calls that a script has for a compiled module, the inputs that fit one of its functions. */
import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { isTensor, tensorType } from "../../mlir-edit/ir/types.ts";
import { functionName } from "../../oracle/data/entry.ts";
import { keyOfTensors } from "../../oracle/execute.ts";
import { UsageError } from "../../system/errors.ts";
import { hashOf } from "../../system/hash.ts";
import { quoteWords } from "../../system/shell.ts";
import { passedElement } from "../../tensors/seeded.ts";
import { elementReader, isFloating, isPlain, tensorOf, type Tensor } from "../../tensors/tensor.ts";
import { parseRunCommand } from "../../toolchains/running.ts";
import type { ScriptCall } from "./compile.ts";

export interface OwnInputs {
  readonly inputs: readonly Tensor[];
  readonly from: ScriptCall["from"];
}

/** Returns the function that the script has run, if it has run one of these. */
export const calledFunction = (calls: readonly ScriptCall[], functions: readonly Op[]): string | undefined =>
  calls.find(
    (call) => call.from === "script-call" && functions.some((op) => functionName(op) === call.function),
  )?.function;

/**
 * Returns the inputs of the first run that fits the function, or else those of its example. If several different
 * examples fit, it is not known which one the function was exported with, and none is returned.
 */
export function ownInputs(
  calls: readonly ScriptCall[],
  entry: Op,
  narrowed: ReadonlyMap<string, string>,
): OwnInputs | undefined {
  const examples = new Map<string, OwnInputs>();
  for (const { from, function: name = functionName(entry), data } of calls) {
    const given = data && name === functionName(entry) ? tensorsOf(data) : undefined;
    if (given?.length !== argumentsOf(entry).length) continue;
    const inputs = argumentsOf(entry).map(({ type }, i) => asPassed(given[i] as Tensor, type, narrowed));
    if (!inputs.every((input) => input !== undefined)) continue;
    if (from === "script-call") return { inputs, from };
    examples.set(hashOf(...keyOfTensors(inputs)), { inputs, from });
  }
  return examples.size === 1 ? [...examples.values()][0] : undefined;
}

function tensorsOf({ inputs, folder }: NonNullable<ScriptCall["data"]>): readonly Tensor[] | undefined {
  try {
    return parseRunCommand(quoteWords(inputs.map((value) => `--input=${value}`)), "the script", folder)
      .inputs;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Returns the tensor as the compiled function takes an argument of this type, or undefined if it does not fit. */
function asPassed(given: Tensor, type: string, narrowed: ReadonlyMap<string, string>): Tensor | undefined {
  const element = passedElement(type, narrowed);
  if (given.isScalar) {
    const fits = !isTensor(type) && isPlain(element) && (isFloating(element) || !isFloating(given.element));
    return fits ? { ...tensorOf([], element, elementReader(given)), isScalar: true } : undefined;
  }
  const tensor = withPackedType(given);
  const shape = tensorType(type)?.shape;
  const hasShape =
    shape?.length === tensor.shape.length &&
    shape.every((size, axis) => size === undefined || size === tensor.shape[axis]);
  if (!hasShape) return undefined;
  // Lowering drops the sign from integer types, and the runtime accepts either sign.
  const signless = (name: string): string => name.replace(/^[su]i/, "i");
  if (signless(tensor.element) === signless(element)) return { ...tensor, element };
  const isNarrowed = tensor.element === passedElement(type, new Map()) && isPlain(tensor.element);
  return isNarrowed ? tensorOf(tensor.shape, element, elementReader(tensor)) : undefined;
}

/** The parser of commands leaves the type of a 4-bit tensor unread, in the text that it passes on to the runner. */
function withPackedType(tensor: Tensor): Tensor {
  const [, sizes, element] = /^((?:\d+x)*)([su]?i4)=@$/.exec(tensor.verbatim ?? "") ?? [];
  return element ? { ...tensor, element, shape: (sizes?.match(/\d+/g) ?? []).map(Number) } : tensor;
}
