import { graphOf } from "./ir/graph.ts";
import type { Id, Op, Program } from "./ir/ir.ts";
import { hasTrait, isBoilerplate, isConstant, isSupport, kindOf } from "./ir/traits.ts";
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

const BOILERPLATE = /^((builtin\.)?module|((func|util)\.)?(func|return)|)$/;

export function countOps(module: Module): number {
  return isText(module)
    ? module.statements.filter(({ name }) => !BOILERPLATE.test(name)).length
    : graphOf(module).size;
}

/** The distinct kinds of op that say what a program does, in order of appearance. */
export function significantKinds(module: Module): string[] {
  if (isText(module))
    return [...new Set(module.statements.map(({ name }) => name).filter((name) => !BOILERPLATE.test(name)))];
  const graph = graphOf(module);
  const isTrivial = (op: Op): boolean => isConstant(op) || (isSupport(op) && hasTrait(op, "trivial"));
  return [
    ...new Set(
      graph.ops.filter((op) => !isBoilerplate(op) && !graph.isTerminator(op) && !isTrivial(op)).map(kindOf),
    ),
  ];
}

export function blamedKind(module: Module, blamed: readonly Id[]): string | undefined {
  return isText(module)
    ? undefined
    : graphOf(module)
        .find(blamed)
        .filter((op) => !isBoilerplate(op) && !isConstant(op))
        .map(kindOf)[0];
}
