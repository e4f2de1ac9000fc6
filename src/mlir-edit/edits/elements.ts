/** This file changes an element type everywhere at once. */

import { graphOf } from "../ir/graph.ts";
import type { Program } from "../ir/ir.ts";
import { attributeText } from "../ir/mentions.ts";
import { isSetting } from "../ir/settings.ts";
import { isFloat, tensorType, type TensorType } from "../ir/types.ts";
import { definitionsOf } from "../ir/walk.ts";
import { retypeData } from "./resize.ts";

const FAMILIES = [
  ["f32", "f16", "bf16"],
  ["i32", "i64", "i16", "i8"],
  ["si32", "si64", "si16", "si8"],
  ["ui32", "ui8", "ui16"],
];

/** The other types that most ops accept in place of this one, the commonest first. */
export function relativesOf(element: string): string[] {
  // A rare float type, such as f64 or one of 8 bits, is replaced by the common ones.
  const family = FAMILIES.find((each) => each.includes(isFloat(element) ? "f32" : element)) ?? [];
  return family.filter((each) => each !== element);
}

/** The types of the tensors that hold data, as opposed to settings. */
export function dataTypesOf(program: Program): TensorType[] {
  const graph = graphOf(program);
  const values = graph.ops.flatMap(definitionsOf).filter((value) => !isSetting(graph, value));
  return values.flatMap(({ type }) => tensorType(type) ?? []);
}

/** No element type can change if a constant is stored as raw bytes, because those would not fit another type. */
export function changeableElementsOf(program: Program): string[] {
  const hasRawData =
    program.resources.length > 0 || graphOf(program).ops.some((op) => /dense<["⟦]/.test(attributeText(op)));
  return hasRawData ? [] : [...new Set(dataTypesOf(program).map(({ element }) => element))];
}

/**
 * An element type such as `i64` also appears in attributes such as `0 : i64`, which must change with it only if they
 * are a constant's value. Two programs are therefore returned: one leaves such attributes alone, and the other changes
 * them too.
 */
export const withElement = (program: Program, from: string, to: string): (Program | undefined)[] =>
  [`(?<=^|[x,<(]|[,>] )${from}\\b(?!:)`, `(?<=^|[x,<( ])${from}\\b(?!:)`].map((pattern) =>
    retypeData(program, (text) => text.replace(new RegExp(pattern, "g"), to)),
  );
