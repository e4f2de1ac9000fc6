import { constantLike } from "../../mlir-edit/edits/constants.ts";
import { edit, newOp, newValue, type Op, type Value } from "../../mlir-edit/ir/ir.ts";
import type { Rewrite } from "../rewrite.ts";

/** Builds the ops of an identity. A number stands for a constant, and all values have the type of the op's result. */
type Build = (name: string, ...operands: (Value | number)[]) => Value;

const IDENTITIES: Readonly<Record<string, readonly [how: string, (op: Build, x: Value) => Value]>> = {
  "math.log10": ["from log", (op, x) => op("arith.mulf", op("math.log", x), Math.LOG10E)],
  // The sign is a factor, because LLVM would turn a `copysign` of the floor back into `trunc`.
  "math.trunc": [
    "from floor",
    (op, x) => op("arith.mulf", op("math.floor", op("math.absf", x)), op("math.copysign", 1, x)),
  ],
};

/** A back end may lack a function of the `math` dialect, which has no framework to define it. */
export const mathIdentities: Rewrite = {
  propose(op) {
    const [[how, identity] = [], [operand], [result]] = [IDENTITIES[op.name], op.operands, op.results];
    if (!how || !identity || !operand || !result) return [];
    const ops: (Op | undefined)[] = [];
    const added = (made: Op | undefined): Value => (ops.push(made), made?.results[0] ?? result);
    const valueOf = (each: Value | number): Value =>
      typeof each === "number" ? added(constantLike(result.type, op, () => each.toExponential(17))) : each;
    identity(
      (name, ...operands) =>
        added(newOp(name, { operands: operands.map(valueOf), results: [newValue(result.type)] })),
      operand,
    );
    const last = ops.pop();
    return last && ops.every((each) => each !== undefined)
      ? [{ how, ops: [...ops, edit(last, { results: [result] })] }]
      : [];
  },
};
