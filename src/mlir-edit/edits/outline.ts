/** `outlined` moves one op into a function of its own, and `inlined` puts a function's body in the place of an op. */
import { graphOf } from "../ir/graph.ts";
import { edit, newOp, type Op, type Program, type Value } from "../ir/ir.ts";
import { isTensor } from "../ir/types.ts";
import { childrenOf, inputsOf, substituting } from "../ir/walk.ts";
import { printFunctionType } from "../syntax/print.ts";
import { argumentsOf } from "./signature.ts";
import { dropUnusedResources } from "./tidy.ts";

export interface Outlined {
  readonly program: Program;
  readonly entry: Op;
  /** The values of the original program that have become the function's arguments. */
  readonly args: readonly Value[];
  /** The op's results that the function returns. A tensor that nothing uses is left out. */
  readonly results: readonly Value[];
}

/**
 * Makes a function that returns the results of `op`. The producers of its operands come along as far as `isKept` accepts
 * them. Unlike `isolate`, this works on an op at any depth, and keeps nothing else of the program.
 */
export function outlined(program: Program, op: Op, isKept: (producer: Op) => boolean): Outlined {
  const graph = graphOf(program);
  const [kept, args] = [new Set([op]), new Map<number, Value>()];
  for (const each of kept)
    for (const value of inputsOf(each)) {
      const producer = graph.producer(value);
      if (producer && isKept(producer)) kept.add(producer);
      else args.set(value.id, value);
    }
  const body = [...kept].sort((a, b) => graph.order(a) - graph.order(b));
  const results = op.results.filter((result) => !isTensor(result.type) || graph.users(result).length > 0);
  const typeList = (values: Iterable<Value>): string[] => [...values].map(({ type }) => type);
  const entry = newOp("func.func", {
    properties: [
      { name: "function_type", value: printFunctionType(typeList(args.values()), typeList(results)) },
      { name: "sym_name", value: '"main"' },
    ],
    // Importers store information such as the ONNX opset in the attributes of a function.
    attributes: graph.ownerOf(op)?.attributes.filter(({ name }) => name.includes(".")) ?? [],
    regions: [
      [
        {
          label: "^bb0",
          args: [...args.values()],
          ops: [...body, newOp("func.return", { operands: results })],
        },
      ],
    ],
  });
  return {
    program: dropUnusedResources(edit(program, { ops: [entry] })),
    entry,
    args: [...args.values()],
    results,
  };
}

/**
 * Returns the ops of a program's only function, changed to take `args` and to define `results`. The result is undefined
 * if the function returns one of its arguments, or a value twice, because no op would then define a result.
 */
export function inlined(
  { ops: [fn] }: Program,
  args: readonly Value[],
  results: readonly Value[],
): Op[] | undefined {
  const body = fn ? childrenOf(fn) : [];
  const returned = body.pop()?.operands ?? [];
  const defined = body.flatMap((op) => op.results);
  const pairs = (own: readonly Value[], others: readonly Value[]): [number, Value][] =>
    own.map((value, i) => [value.id, others[i] ?? value]);
  const isOwnResult = ({ id }: Value, i: number): boolean =>
    defined.some((value) => value.id === id) && returned.findIndex((value) => value.id === id) === i;
  if (!fn || returned.length !== results.length || !returned.every(isOwnResult)) return undefined;
  // The function's own names for its values could clash with those around the op.
  const nameless = defined.map(({ id, type }) => ({ id, type }));
  const values = new Map([
    ...pairs(defined, nameless),
    ...pairs(argumentsOf(fn), args),
    ...pairs(returned, results),
  ]);
  return body.map((op) =>
    edit(substituting(values)(op), {
      results: op.results.map((value) => values.get(value.id) ?? value),
      offset: undefined,
    }),
  );
}
