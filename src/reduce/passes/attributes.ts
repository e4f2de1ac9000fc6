import { mapAttributes } from "../../mlir-edit/ir/attributes.ts";
import { isConstant, isOpaque } from "../../mlir-edit/dialects/ops.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { tidy } from "../../mlir-edit/edits/tidy.ts";
import { rewrite } from "../../mlir-edit/ir/walk.ts";
import { editing, sweep, type Pass } from "../search/pass.ts";

/** Without these, a compiler takes the program for another kind of input, or compiles it for another device. */
const ESSENTIAL =
  /opset_version|^stream\.affinity|^hal\.device\.targets$|^transform\.with_named_sequence$|^gpu\.(kernel|container_module)$/;
const OPTIONAL = /^(arg_attrs|res_attrs|lowering_config|translation_info|compilation_info)$/;

export const attributes: Pass = {
  name: "attributes",
  trait: "nearly-always-works",
  description: "drop attributes that do not matter",
  async run(search) {
    // The attributes of an opaque op say what it computes.
    for (const opaque of [false, true]) {
      const targets = (program: Program): string[] =>
        graphOf(program)
          .ops.filter((op) => isOpaque(op) === opaque)
          .flatMap((op) => discardable(op).map((name) => `${op.id} ${name}`));
      await sweep(
        search,
        ({ program }) => targets(program),
        (chunk) => editing((program) => drop(program, new Set(chunk))),
        { needsControl: opaque },
      );
    }
  },
};

/** A name with a dialect's prefix is never one that the op itself defines. */
function discardable(op: Op): string[] {
  if (isOpaque(op) && isConstant(op)) return [];
  const names = [...op.properties, ...op.attributes].map(({ name }) => name);
  return names.filter((name) => OPTIONAL.test(name) || (name.includes(".") && !ESSENTIAL.test(name)));
}

function drop(program: Program, keys: ReadonlySet<string>): Program {
  return tidy(
    program,
    rewrite(program, (op) =>
      mapAttributes(op, (entry) => (keys.has(`${op.id} ${entry.name}`) ? undefined : entry)),
    ),
  );
}
