/** Changes dimensions everywhere at once: in types, in attributes, and in the constants that hold them. */
import { anyDialect } from "../dialects/index.ts";
import { mapAttributeValues } from "../ir/attributes.ts";
import { graphOf } from "../ir/graph.ts";
import { edit, type Op, type Program, type Value } from "../ir/ir.ts";
import { attributeText } from "../ir/mentions.ts";
import { hasTrait, isConstant, isSplatLiteral } from "../ir/traits.ts";
import { dimensionsIn, elementCount, isInteger, mapDimensions, tensorType } from "../ir/types.ts";
import { definitionsOf, mapBlocks, rewrite } from "../ir/walk.ts";
import { literalOne } from "./constants.ts";
import { dropUnusedResources, tidy } from "./tidy.ts";

const NOT_SIZES = anyDialect(({ attributes }) => attributes?.notSizes, "i");
const WHOLE_NUMBER = /"(?:[^"\\]|\\.)*"|⟦.*?⟧|(?<![\w.#@-])\d+(?![\w.])/g;
const DATA = /^(dense(?:_resource)?<.*>) : (tensor<.*>)$/s;

/** Every dimension of every type, as written. */
export function dimensionsOf(program: Program): string[] {
  return graphOf(program).ops.flatMap((op) =>
    dimensionsIn(
      definitionsOf(op)
        .map(({ type }) => type)
        .join() + attributeText(op),
    ),
  );
}

export function resize(program: Program, sizes: ReadonlyMap<number, number>): Program | undefined {
  const size = (text: string): string => `${sizes.get(Number(text)) ?? text}`;
  const retype = (text: string): string => mapDimensions(text, size);
  const renumber = (text: string): string => text.replace(WHOLE_NUMBER, size);

  const aliases = program.aliases.map((alias) => ({
    ...alias,
    value: alias.value.startsWith("affine_") ? renumber(alias.value) : alias.value,
  }));

  return retyped(edit(program, { aliases }), retype, (value, name) => {
    const [, data, type] = DATA.exec(value) ?? [];
    if (data === undefined || type === undefined)
      return NOT_SIZES.test(name) || value.includes("tensor<") ? retype(value) : retype(renumber(value));
    const element = tensorType(type)?.element ?? "";
    if (retype(type) === type) return isInteger(element) ? `${renumber(data)} : ${type}` : value;

    // Zero is in range for whatever the integers may index.
    return `${isSplatLiteral(data) ? data : `dense<${isInteger(element) && element !== "i1" ? 0 : literalOne(element)}>`} : ${retype(type)}`;
  });
}

/** Gives a static size to the dynamic dimensions on one axis, or on all. */
export function makeStatic(program: Program, axis: number | undefined, size: number): Program | undefined {
  const retype = (text: string): string =>
    mapDimensions(text, (old, position) =>
      old === "?" && (axis ?? position) === position ? `${size}` : old,
    );
  const withoutSizeOperands = rewrite(program, (op) => {
    const axes = hasTrait(op, "uninitialized")
      ? tensorType(op.results[0]?.type ?? "")?.shape.flatMap((old, i) => (old === undefined ? [i] : []))
      : undefined;
    return axes?.length
      ? edit(op, { operands: op.operands.filter((_, i) => axis !== undefined && axes[i] !== axis) })
      : op;
  });
  const changed = retyped(withoutSizeOperands, retype, retype);
  return changed && tidy(program, changed);
}

function retyped(
  program: Program,
  retype: (type: string) => string,
  changeAttribute: (value: string, name: string) => string,
): Program | undefined {
  const values = (old: readonly Value[]): Value[] =>
    old.map((value) => ({ ...value, type: retype(value.type) }));
  const changed = rewrite(program, (op) => {
    const mayHoldSizes = !isConstant(op) || !/^(f|bf)\d/.test(op.results[0]?.type ?? "");
    const attributed = mayHoldSizes ? mapAttributeValues(op, changeAttribute) : op;
    return edit(
      mapBlocks(attributed, (block) => ({ ...block, args: values(block.args) })),
      { operands: values(op.operands), results: values(op.results) },
    );
  });
  return graphOf(changed).ops.some(losesElements) ? undefined : dropUnusedResources(changed);
}

/** No verifier checks this where the new shape is an operand. */
function losesElements(op: Op): boolean {
  const [before, after] = [op.operands[0], op.results[0]].map((value) => elementCount(value?.type ?? ""));
  return hasTrait(op, "reshape") && before !== undefined && after !== undefined && before !== after;
}
