import { graphOf } from "./ir/graph.ts";
import type { Id, Op, Program } from "./ir/ir.ts";
import { hasTrait, isBoilerplate, isCall, isConstant, isSupport, kindOf } from "./ir/traits.ts";
import { print, type Printed, type Style } from "./syntax/print.ts";
import type { TextModule } from "./text/text-module.ts";

/** A program in either of the forms in which it can be reduced. */
export type Module = Program | TextModule;

export const isText = (module: Module): module is TextModule => "statements" in module;

export function printModule(module: Module, style: Style): Printed {
  return isText(module)
    ? { text: module.text, blobFile: module.blobFile, opAtLine: new Map() }
    : print(module, style);
}

/**
 * Lists the names of the ops that count towards the size. Custom syntax writes `module`, `func` and `return` without a
 * dialect prefix, and aliases and labels have no name at all.
 */
const opNamesIn = ({ statements }: TextModule): string[] =>
  statements
    .filter((each) => !/^(module|func|return|)$/.test(each.name) && !isBoilerplate(each))
    .map(({ name }) => name);

export const countOps = (module: Module): number =>
  isText(module) ? opNamesIn(module).length : graphOf(module).size;

/**
 * Returns the distinct kinds of op in order of appearance, leaving out boilerplate, terminators, constants and trivial
 * ops.
 */
export function significantKinds(module: Module): string[] {
  if (isText(module)) return [...new Set(opNamesIn(module))];
  const graph = graphOf(module);
  const isTrivial = (op: Op): boolean => isConstant(op) || (isSupport(op) && hasTrait(op, "trivial"));
  return [
    ...new Set(
      graph.ops.filter((op) => !isBoilerplate(op) && !graph.isTerminator(op) && !isTrivial(op)).map(kindOf),
    ),
  ];
}

export function blamedKind(module: Module, blamed: readonly Id[]): string | undefined {
  if (isText(module)) return undefined;
  const op = graphOf(module)
    .find(blamed)
    .find((each) => !isBoilerplate(each) && !isConstant(each));
  return op && kindOf(op);
}

/**
 * Returns the ops of the original program that remain in the reduced one, other than calls, constants, terminators and
 * similar scaffolding. An op nested in another returned op is left out, unless that op's body may use outer values.
 */
export function survivorsIn(input: Program, result: Module): Op[] {
  if (isText(result)) return [];
  const graph = graphOf(input);
  const kinds = significantKinds(result);
  const kept = graph
    .find(graphOf(result).ops.map(({ id }) => id))
    .filter((op) => kinds.includes(kindOf(op)) && !isCall(op));
  return kept.filter(
    (op) => !graph.ancestors(op).some((each) => kept.includes(each) && !hasTrait(each, "seesOuterValues")),
  );
}
