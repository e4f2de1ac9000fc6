import { graphOf } from "./graph.ts";
import type { Op, Program, Value } from "./ir.ts";
import { isBoilerplate, isConstant, isReturn, isSupport } from "./traits.ts";
import { isTensor } from "./types.ts";
import { typesOf } from "./walk.ts";

/** Matches the attributes that can change when a function loses or gains an argument. */
const OF_SIGNATURE =
  /^(function_type|sym_name|sym_visibility|(arg|res)_attrs|tied_operands|iree\.reflection)$/;

/**
 * Returns true if the program `part` is a faithful excerpt of the program `whole`: each of its ops is unchanged, with
 * the same operands and in the same region, and only computed tensors have become function arguments.
 */
export function isExcerptOf(whole: Program, part: Program): boolean {
  const [before, after] = [graphOf(whole), graphOf(part)];
  const isCutCleanly = (value: Value): boolean => {
    const producer = before.producer(value);
    if (!producer || after.producer(value)) return true;
    return isTensor(value.type) && !isSupport(producer) && !isConstant(producer);
  };
  const holderOf = (parent: Op | undefined): Op["id"] | undefined =>
    parent && !isBoilerplate(parent) ? parent.id : undefined;
  return after.ops.every((op) => {
    const old = before.op(op.id);
    if (isBoilerplate(op)) return isReturn(op) || !old || attributesOf(old) === attributesOf(op);
    return (
      old !== undefined &&
      typesOf(old) === typesOf(op) &&
      attributesOf(old) === attributesOf(op) &&
      holderOf(before.parent(old)) === holderOf(after.parent(op)) &&
      op.operands.every((value, i) => value.id === old.operands[i]?.id && isCutCleanly(value))
    );
  });
}

const attributesOf = ({ properties, attributes }: Op): string =>
  JSON.stringify([...properties, ...attributes].filter(({ name }) => !OF_SIGNATURE.test(name)));
