import { newOp } from "../ir/ir.ts";
import type { Dialect } from "./dialect.ts";

/** Describes the builtin types and ops, `func`, and the other upstream MLIR dialects that need only a few entries. */
export const upstream: Dialect = {
  ops: /^(builtin|func|arith|math|index|complex|shape|vector|tosa|memref|cf|llvm|spirv|gpu)\./,
  traits: {
    plainArithmetic: [/^arith\.(add|sub|mul|max|min)\w+$/],
    module: ["builtin.module"],
    function: ["func.func"],
    return: ["func.return"],
    call: ["func.call"],
    pure: [
      /^(arith|math|index|complex|shape|vector|tosa)\./,
      /^memref\.(load|get_global)$/,
      /^(llvm|spirv)\.(?!.*(call|store|atomic|asm|invoke|loop|selection))/i,
    ],
    takesSettings: [/^tosa\.(transpose|pad|tile|mul|rescale|resize|(\w+_)?conv\dd|avg_pool2d)$/],
    divides: [/^(arith|index)\.((ceil|floor)?div|rem)/, /^tosa\.(int_?)?div$/],
    converts: [/^arith\.([su]itofp|ext[su]i|index_cast)/, "tosa.cast"],
    lowLevel: [/^(llvm|spirv)\./],
    accessesMemory: [/^memref\./],
    noTerminator: ["builtin.module", "gpu.module", "spirv.module"],
    hoistable: ["tosa.cond_if", "tosa.while_loop", "gpu.launch", "memref.alloca_scope"],
    seesOuterValues: ["gpu.launch", "memref.alloca_scope", "vector.mask", /^spirv\.mlir\.(loop|selection)$/],
    allocates: [/^(memref\.alloca?|llvm\.alloca)$/],
    onlyLoads: [/^(memref|vector|llvm)\.load$/, "vector.transfer_read"],
    uncheckedAccess: [
      /^(vector|llvm)\.(masked)?(load|store)$/,
      /^vector\.(transfer_\w+|gather|scatter)$/,
      "llvm.getelementptr",
    ],
  },
  types: {
    tensor: /^tensor</,
    rankedTensor: /^tensor<((?:(?:\d+|\?)x)*)([a-z]\w*(?:<\w+>)?)(?:,[^]*)?>$/,
    dimensions: /(?<=\b(?:tensor|memref|vector)<)(?:(?:\d+|\?)x)+/,
    setting: /^!tosa\.shape/,
  },
  attributes: {
    essential: /^transform\.with_named_sequence$|^gpu\.(kernel|container_module)$/,
    optional: /^(arg_attrs|res_attrs)$/,
    sizes: /^mask_dim_sizes$/,
  },
  conversion(source, target, [from, to], { name }) {
    const bitsOf = (element: string): number => Number(/\d+/.exec(element)?.[0]);
    const [wider, narrower] = to.startsWith("i") ? ["extsi", "trunci"] : ["extf", "truncf"];
    const converts = `arith.${bitsOf(to) > bitsOf(from) ? wider : narrower}`;
    return /^(arith|math)\./.test(name)
      ? [newOp(converts, { operands: [source], results: [target] })]
      : undefined;
  },
  scalarConstant: ({ name }) =>
    ({ llvm: "llvm.mlir.constant", spirv: "spirv.Constant" })[name.replace(/\..*/, "")],
};
