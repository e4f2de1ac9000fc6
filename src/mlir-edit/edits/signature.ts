import { updateAttribute, updateListAttribute, withoutAttributes } from "../ir/attributes.ts";
import { edit, type Block, type Op, type Value } from "../ir/ir.ts";
import { without } from "../ir/operands.ts";
import { leavesFunction } from "../ir/traits.ts";
import { Lexer } from "../syntax/lexer.ts";
import { parseFunctionType, splitList, type FunctionType } from "../syntax/parse.ts";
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
      leavesFunction(op) ? returning(op, changeResults(op.operands, addResults)) : op,
    ),
  });
  const typeList = (values: readonly Value[]): string[] => values.map((value) => value.type);
  const blanksFor = (values: readonly Value[]): string[] => values.map(() => "{}");

  let changed = edit(fn, { regions: fn.regions.map((region) => region.map(changeBlock)) });
  changed = updateAttribute(changed, "function_type", (type) => {
    const { inputs, results } = readType(type);
    return typeLike(type, {
      inputs: changeArguments(inputs, typeList(addArguments)),
      results: changeResults(results, typeList(addResults)),
    });
  });
  changed = updateListAttribute(changed, "arg_attrs", (items) =>
    changeArguments(items, blanksFor(addArguments)),
  );
  changed = updateListAttribute(changed, "res_attrs", (items) => changeResults(items, blanksFor(addResults)));
  // IREE's `tied_operands` and `iree.reflection` attributes would still describe the function's old signature. Both are
  // optional, so they are dropped rather than updated.
  return withoutAttributes(changed, "tied_operands", "iree.reflection");
}

/** SPIR-V has one op for returning a value, and another for returning nothing. */
const returning = (exit: Op, operands: readonly Value[]): Op =>
  edit(exit, { operands, name: operands.length > 0 ? exit.name : exit.name.replace(/Value$/, "") });

/** Matches a function type that a dialect defines itself, such as `!llvm.func<void (i32, ptr)>`. */
const OWN_TYPE = /^(![\w.]+<)(.*)>$/s;

function readType(type: string): FunctionType {
  const [, , body] = OWN_TYPE.exec(type) ?? [];
  if (body === undefined) return parseFunctionType(type);
  const lexer = new Lexer(body);
  const result = lexer.is("(") ? "void" : lexer.takeUntil(() => lexer.is("(") || lexer.at("end"));
  const inputs = lexer.at("end") ? [] : splitList(lexer.takeUntil(() => true).slice(1, -1));
  return { inputs, results: result === "void" ? [] : [result] };
}

function typeLike(old: string, { inputs, results }: FunctionType): string {
  const [, opening] = OWN_TYPE.exec(old) ?? [];
  return opening
    ? `${opening}${results[0] ?? "void"} (${inputs.join(", ")})>`
    : printFunctionType(inputs, results);
}
