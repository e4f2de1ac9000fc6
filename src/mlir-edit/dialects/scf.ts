import type { Op } from "../ir/ir.ts";
import { branchResults, perResult, type Dialect } from "./dialect.ts";

const returnsWhatItTakes = ({ operands, results }: Op): boolean =>
  operands.map(({ type }) => type).join() === results.map(({ type }) => type).join();

/** Structured control flow: `scf` and `affine`. */
export const scf: Dialect = {
  ops: /^(scf|affine)\./,
  traits: {
    pure: [/^affine\.(apply|min|max)/],
    noTerminator: ["scf.forall.in_parallel"],
    seesOuterValues: [/^scf\.(for|if|while|forall|parallel|index_switch|execute_region)$/, /^affine\./],
    hoistable: [
      /^scf\.(for|if|while|forall|parallel|index_switch|execute_region)$/,
      /^affine\.(if|for|parallel)$/,
    ],
    resultsOptional: [/^(scf|affine)\./],
    onlyLoads: [/^affine\.(vector_)?load$/],
    uncheckedAccess: [/^affine\.vector_/],
    countedLoop: ["scf.for"],
    takesSizes: [/^scf\.(for|forall|parallel)$/],
  },
  attributes: { sizes: /^staticUpperBound$/ },
  carriedValues: {
    "scf.for": (op) => perResult(op, (i) => ({ operands: [3 + i], args: [[1 + i]], yields: [[i]] })),
    "scf.while": (op) =>
      returnsWhatItTakes(op)
        ? perResult(op, (i) => ({ operands: [i], args: [[i], [i]], yields: [[1 + i], [i]] }))
        : [],
    "affine.for": (op) =>
      perResult(op, (i, count) => ({
        operands: [op.operands.length - count + i],
        args: [[1 + i]],
        yields: [[i]],
      })),
    "affine.if": branchResults,
    "scf.if": branchResults,
    "scf.index_switch": branchResults,
  },
};
