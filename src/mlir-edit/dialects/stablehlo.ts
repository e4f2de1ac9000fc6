import { newOp } from "../ir/ir.ts";
import { branchResults, perResult, type Dialect } from "./dialect.ts";

const OWN_OP = /^(stablehlo|chlo)\./;
/** Matches signed and unsigned element types, which `arith.constant` rejects: it takes only signless integers. */
const SIGNED_ELEMENT = /[<x][su]i\d+[,>]/;

export const stablehlo: Dialect = {
  ops: /^(stablehlo|chlo|mhlo|vhlo)\./,
  traits: {
    plainArithmetic: [/^stablehlo\.(add|subtract|multiply|maximum|minimum|and|or)$/],
    pure: [OWN_OP],
    divides: [/^(stablehlo\.|mhlo\.|chlo\.broadcast_)(divide|remainder)$/],
    converts: [/^(stablehlo|mhlo)\.(convert|(dynamic_)?broadcast_in_dim)$/],
    combines: [/^(stablehlo|mhlo)\.(reduce|reduce_window|scatter|select_and_scatter|sort)$/],
    seesOuterValues: [/^stablehlo\.(while|if|case)$/],
    hoistable: [/^stablehlo\.(while|if|case|reduce)$/],
    takesSettings: [/^stablehlo\.(dynamic_(pad|conv)|real_dynamic_slice)$/],
  },
  attributes: { sizes: /^((slice|broadcast)_sizes|limit_indices|(feature|batch)_group_count)$/ },
  carriedValues: {
    "stablehlo.while": (op) => perResult(op, (i) => ({ operands: [i], args: [[i], [i]], yields: [[], [i]] })),
    "stablehlo.reduce": (op) =>
      perResult(op, (i, count) => ({ operands: [i, count + i], args: [[i, count + i]], yields: [[i]] })),
    "stablehlo.sort": (op) => perResult(op, (i) => ({ operands: [i], args: [[2 * i, 2 * i + 1]] })),
    "stablehlo.if": branchResults,
    "stablehlo.case": branchResults,
  },
  conversion: (source, target, _, { name }) =>
    OWN_OP.test(name) ? [newOp("stablehlo.convert", { operands: [source], results: [target] })] : undefined,
  tensorConstant: (type, neighbour) =>
    OWN_OP.test(neighbour.name) || SIGNED_ELEMENT.test(type) ? "stablehlo.constant" : undefined,
};
