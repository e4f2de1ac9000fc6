import { segmentsOf } from "../ir/operands.ts";
import { perResult, type Dialect } from "./dialect.ts";

/** IREE's own dialects: `util`, `flow`, `stream`, `hal` and `vm`. */
export const iree: Dialect = {
  ops: /^(util|flow|stream|hal\w*|vm|vmvx|iree_\w+|io_parameters|check)\./,
  traits: {
    function: ["util.func"],
    return: ["util.return"],
    call: ["util.call"],
    initializer: ["util.initializer"],
    executable: [/^(flow|stream|hal)\.executable(\.source)?$/],
    // IREE's executables and their parts are exempt from the general removal of symbols, because the reducer's
    // `dispatches` pass removes them.
    requiredSymbol: [/\.executable/, "vm.module"],
    fixedName: ["vm.module"],
    pure: ["util.null", "flow.dispatch", /^flow\.tensor\./, /^hal\.(tensor\.|interface\.|\w+_(type|usage)$)/],
    uninitialized: ["flow.tensor.empty"],
    takesSizes: [/^(flow|stream|hal|iree_tensor_ext)\.(dispatch|tensor|buffer_view)/],
    lowLevel: [/^vm\./],
    accessesMemory: [/^(hal|stream|vm)\./],
    hoistable: ["flow.dispatch.region"],
  },
  types: { fence: /^!\w+\.(fence|timepoint|semaphore)/ },
  attributes: {
    essential: /^stream\.affinity|^hal\.device\.targets$/,
    optional: /^(lowering_config|translation_info|compilation_info)$/,
    sizes: /^static_sizes$/,
  },
  carriedValues: {
    "util.optimization_barrier": (op) => perResult(op, (i) => ({ operands: [i] })),
    "stream.cmd.execute"(op) {
      const [resources = []] = segmentsOf(op);
      return resources.map((_, i) => ({ operands: [i, resources.length + i], args: [[i]] }));
    },
  },
};
