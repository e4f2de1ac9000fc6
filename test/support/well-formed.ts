import { expect } from "vitest";
import { attribute, stringAttribute } from "../../src/mlir-edit/ir/attributes.ts";
import { allOps } from "../../src/mlir-edit/ir/walk.ts";
import { parse, parseFunctionType } from "../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../src/mlir-edit/syntax/print.ts";

const typesOf = (values) => values.map(({ type }) => type);

/** Checks what both styles print, for programs whose blocks are written in order of dominance. */
export function expectWellFormed(edited) {
  for (const style of ["plain", "as-written"]) {
    const program = parse(print(edited, style));
    expectDominance(program.ops, new Map());
    expectSignatures(program);
  }
  // Parsing takes the type of a use from its definition, so a wrong one shows only here.
  expectDominance(edited.ops, new Map());
}

function expectDominance(ops, scope) {
  for (const op of ops) {
    for (const { id, type } of op.operands) expect(scope.get(id), `an operand of ${op.name}`).toBe(type);
    for (const region of op.regions) {
      const inner = new Map(op.name === "func.func" ? [] : scope);
      for (const block of region) {
        for (const { id, type } of block.args) inner.set(id, type);
        for (const label of block.ops.at(-1)?.successors ?? [])
          expect(region.map((each) => each.label)).toContain(label);
        expectDominance(block.ops, inner);
      }
    }
    for (const { id, type } of op.results) scope.set(id, type);
  }
}

function expectSignatures(program) {
  const ops = allOps(program.ops);
  const functions = ops.filter(({ name }) => name === "func.func");
  const typeOf = (fn) => parseFunctionType(attribute(fn, "function_type"));
  for (const fn of functions) {
    const exit = fn.regions[0].at(-1).ops.at(-1);
    expect(exit.name).toBe("func.return");
    expect({ inputs: typesOf(fn.regions[0][0].args), results: typesOf(exit.operands) }).toEqual(typeOf(fn));
  }
  for (const call of ops.filter(({ name }) => name === "func.call")) {
    const callee = functions.find(
      (fn) => `@${stringAttribute(fn, "sym_name")}` === attribute(call, "callee"),
    );
    expect({ inputs: typesOf(call.operands), results: typesOf(call.results) }).toEqual(typeOf(callee));
  }
}
