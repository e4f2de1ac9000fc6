import { updateAttribute, updateListAttribute, withoutAttributes } from "../ir/attributes.ts";
import { edit, type Block, type Op, type Value } from "../ir/ir.ts";
import { without } from "../ir/operands.ts";
import { isReturn } from "../ir/traits.ts";
import { parseFunctionType } from "../syntax/parse.ts";
import { printFunctionType } from "../syntax/print.ts";

export interface SignatureChange {
  readonly dropArguments?: ReadonlySet<number>;
  readonly addArguments?: readonly Value[];
  readonly dropResults?: ReadonlySet<number>;
  readonly addResults?: readonly Value[];
}

export const argumentsOf = (fn: Op): readonly Value[] => fn.regions[0]?.[0]?.args ?? [];

const withoutThenAdding =
  (dropped: ReadonlySet<number>) =>
  <T>(items: readonly T[], added: readonly T[]): T[] => [...without(items, dropped), ...added];

/** Changes a function's type, entry block and returns together. Its callers are left as they are. */
export function changeSignature(fn: Op, change: SignatureChange): Op {
  const { dropArguments = new Set(), addArguments = [], dropResults = new Set(), addResults = [] } = change;
  if (dropArguments.size + addArguments.length + dropResults.size + addResults.length === 0) return fn;
  const changeArguments = withoutThenAdding(dropArguments);
  const changeResults = withoutThenAdding(dropResults);

  const changeBlock = (block: Block, position: number): Block => ({
    ...block,
    args: position === 0 ? changeArguments(block.args, addArguments) : block.args,
    ops: block.ops.map((op) =>
      isReturn(op) ? edit(op, { operands: changeResults(op.operands, addResults) }) : op,
    ),
  });
  const typeList = (values: readonly Value[]): string[] => values.map((value) => value.type);
  const blanksFor = (values: readonly Value[]): string[] => values.map(() => "{}");

  let changed = edit(fn, { regions: fn.regions.map((region) => region.map(changeBlock)) });
  changed = updateAttribute(changed, "function_type", (type) => {
    const { inputs, results } = parseFunctionType(type);
    return printFunctionType(
      changeArguments(inputs, typeList(addArguments)),
      changeResults(results, typeList(addResults)),
    );
  });
  changed = updateListAttribute(changed, "arg_attrs", (items) =>
    changeArguments(items, blanksFor(addArguments)),
  );
  changed = updateListAttribute(changed, "res_attrs", (items) => changeResults(items, blanksFor(addResults)));
  // Both are optional, and would describe the old signature.
  return withoutAttributes(changed, "tied_operands", "iree.reflection");
}
