/** A back end often lacks an op only for some element types. `wider` and `narrower` compute it in another type. */
import { conversionOf, withElementType } from "../../mlir-edit/edits/conversions.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { edit, newId, newValue, type Op, type Program, type Value } from "../../mlir-edit/ir/ir.ts";
import { isSetting } from "../../mlir-edit/ir/settings.ts";
import { hasTrait } from "../../mlir-edit/ir/traits.ts";
import { elementOf } from "../../mlir-edit/ir/types.ts";
import type { Replacement, Rewrite } from "../rewrite.ts";

/** Each entry has a pattern for element types, the type to compute in, and what is lost by that. */
type Change = readonly [from: RegExp, to: string, narrows?: string];

const WIDER: readonly Change[] = [
  [/^(f16|bf16)$/, "f32"],
  [/^i(8|16)$/, "i32"],
  [/^(si8|si16|ui8|ui16)$/, "si32"],
];

const NARROWER: readonly Change[] = [
  [/^f64$/, "f32", "the op's results have only the precision of f32"],
  [/^(s?)i64$/, "$1i32", "the op's integers must fit in 32 bits"],
];

const computingIn = (changes: readonly Change[]): Rewrite => ({
  propose: (op, { program }) =>
    op.regions.length > 0 || hasTrait(op, "converts")
      ? []
      : changes.flatMap((change) => retyped(op, program, change)),
});

export const wider = computingIn(WIDER);

export const narrower = computingIn(NARROWER);

function retyped(op: Op, program: Program, [from, to, narrows]: Change): Replacement[] {
  const graph = graphOf(program);
  const counterpart = (value: Value): Value => {
    const element = elementOf(value.type);
    // StableHLO spells a signed integer without its sign.
    const other = element.replace(from, value.type.startsWith("!") ? to : to.replace("si", "i"));
    return other === element || isSetting(graph, value)
      ? value
      : newValue(withElementType(value.type, other));
  };
  const [operands, results] = [op.operands.map(counterpart), op.results.map(counterpart)];
  const convert = (sources: readonly Value[], targets: readonly Value[]): (Op[] | undefined)[] =>
    sources.flatMap((source, i) =>
      targets[i] && targets[i] !== source ? [conversionOf(source, targets[i], op)] : [],
    );
  const steps = [
    ...convert(op.operands, operands),
    [edit(op, { id: newId(), operands, results })],
    ...convert(results, op.results),
  ];
  // An op that only takes its indices or its shape in that type gains nothing.
  const changed = results.some((result, i) => result !== op.results[i] || elementOf(result.type) === "i1")
    ? operands.find((operand, i) => operand !== op.operands[i])
    : undefined;
  if (!changed || !steps.every((ops) => ops !== undefined)) return [];
  return [{ how: `computed in ${elementOf(changed.type)}`, ops: steps.flat(), narrows }];
}
