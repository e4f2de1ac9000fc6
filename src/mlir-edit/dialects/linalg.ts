import { segmentsOf } from "../ir/operands.ts";
import { perResult, type Dialect } from "./dialect.ts";

/** Describes the `linalg` and `tensor` dialects. */
export const linalg: Dialect = {
  ops: /^(linalg|tensor)\./,
  traits: {
    pure: [/^(linalg|tensor)\./],
    uninitialized: ["tensor.empty"],
    trivial: ["tensor.empty"],
    hasImplicitBody: [/^linalg\.(?!(generic|map|reduce)$)/],
    divides: [/^linalg\.div(_unsigned)?$/],
    needsParent: ["linalg.index", "tensor.parallel_insert_slice"],
  },
  attributes: { sizes: /^static_(sizes|output_shape)$/ },
  carriedValues: {
    "linalg.generic"(op) {
      const [inputs = []] = segmentsOf(op);
      const first = inputs.length;
      const outputs = perResult(op, (i) => ({ operands: [first + i], args: [[first + i]], yields: [[i]] }));
      return [...inputs.map((_, i) => ({ operands: [i], args: [[i]] })), ...outputs];
    },
  },
  ignoresContents(op, { id }, isUsed) {
    if (!op.name.startsWith("linalg.")) return op.name === "tensor.dim";
    const [inputs = [], outputs] = segmentsOf(op);
    if (outputs && inputs.some((input) => input.id === id)) return false;
    const args = op.regions[0]?.[0]?.args ?? [];
    return args.every((arg, i) => op.operands[i]?.id !== id || !isUsed(arg));
  },
};
