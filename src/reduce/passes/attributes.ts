import { anyDialect } from "../../mlir-edit/dialects/index.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { mapAttributes } from "../../mlir-edit/ir/attributes.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { hasTrait, isConstant } from "../../mlir-edit/ir/traits.ts";
import { rewrite } from "../../mlir-edit/ir/walk.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

const ESSENTIAL = anyDialect(({ attributes }) => attributes?.essential);
const OPTIONAL = anyDialect(({ attributes }) => attributes?.optional);

export const attributes: Pass = {
  name: "attributes",
  scheduling: "nearly-always-works",
  description: "drop attributes that do not matter",
  async run(search) {
    // The attributes of an opaque op define what it computes, and no verifier notices if one is missing. Dropping them
    // therefore needs a control, which is another pipeline that must still pass after the edit.
    for (const opaque of [false, true]) {
      const targets = (program: Program): string[] =>
        graphOf(program)
          .ops.filter((op) => hasTrait(op, "opaque") === opaque)
          .flatMap((op) => discardable(op).map((name) => `${op.id} ${name}`));
      await sweepProgram(search, targets, dropAttributes, { needsControl: opaque });
    }
  },
};

/**
 * Returns the names of the attributes that may be dropped. An attribute with a dialect prefix in its name is not part
 * of the op's definition, so the op is valid without it.
 */
export function discardable(op: Op): string[] {
  if (hasTrait(op, "opaque") && isConstant(op)) return [];
  const names = [...op.properties, ...op.attributes].map(({ name }) => name);
  return names.filter((name) => OPTIONAL.test(name) || (name.includes(".") && !ESSENTIAL.test(name)));
}

/** Drops the attributes that `keys` lists. Each key is an op's id and an attribute's name, separated by a space. */
export function dropAttributes(program: Program, keys: ReadonlySet<string>): Program {
  return tidy(
    program,
    rewrite(program, (op) =>
      mapAttributes(op, (entry) => (keys.has(`${op.id} ${entry.name}`) ? undefined : entry)),
    ),
  );
}
