import type { Op, Value } from "./ir.ts";
import { kindOf } from "./traits.ts";
import { shapeText, tensorType } from "./types.ts";

const shapesOf = (values: readonly Value[]): string =>
  values.flatMap(({ type }) => [tensorType(type) ?? []].flat().map(shapeText)).join(", ");

/** Describes an op by its kind and the shapes of its tensors, for people to read. */
export const signatureText = (op: Op): string =>
  `${kindOf(op)}(${shapesOf(op.operands)}) -> ${shapesOf(op.results)}`;
