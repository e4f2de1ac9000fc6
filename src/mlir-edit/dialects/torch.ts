import { branchResults, perResult, type Dialect } from "./dialect.ts";

/** torch-mlir, and the ONNX ops that it wraps in `torch.operator`. */
export const torch: Dialect = {
  ops: /^(torch(_c)?|tm_tensor|onnx)\./,
  traits: {
    pure: [/^torch(_c)?\./],
    trivial: [/^torch\.prim\./],
    opaque: ["torch.operator"],
    unverified: ["torch.operator", /^torch\.aten\./],
    takesSettings: [
      /^onnx\.(Reduce\w+|Squeeze|Unsqueeze|CumSum|DFT|Trilu)$/,
      /^onnx\.(Slice|Pad|Tile|Split|TopK|Resize|Upsample|Dropout|OneHot|Col2Im)$/,
    ],
    takesSizes: [
      /^torch\.aten\.(new_)?(zeros|ones|full|rand|narrow|topk|upsample|adaptive|\w*layer_norm)/,
      "onnx.TopK",
    ],
    indexing: [/^onnx\.(Reshape|Slice|Expand|Tile|Pad|Resize|Range|Split|TopK)/],
    divides: [
      /^torch\.aten\.(div|floor_divide|floordiv|true_divide|remainder|fmod)_?(\.|$)/,
      /^onnx\.(Div|Mod)$/,
    ],
    converts: [
      /^torch\.aten\.(to\.|_to_copy|type_as|expand|broadcast_to)/,
      /^torch_c\./,
      "torch.copy.to_vtensor",
      "torch.prims.convert_element_type",
      /^onnx\.(Cast|CastLike|Expand)$/,
    ],
    seesOuterValues: [/^torch\./],
    hoistable: ["torch.operator", "torch.prim.If", "torch.prim.Loop"],
  },
  types: {
    tensor: /^!torch\.v?tensor\b/,
    rankedTensor: /^!torch\.v?tensor<\[([\d?,]*)\],(.+)>$/,
    dimensions: /(?<=\bv?tensor<\[)[\d?,]+/,
    setting: /^!torch\.(list|none|optional|str|tuple|Device|int|bool|float|number)/,
  },
  attributes: {
    essential: /opset_version/,
    sizes: /^torch\.onnx\.(kernel_shape|output_shape|group|hidden_size)$/,
  },
  carriedValues: {
    "torch.prim.Loop": (op) =>
      perResult(op, (i) => ({ operands: [2 + i], args: [[1 + i]], yields: [[1 + i]] })),
    // An `onnx.Loop` returns its loop-carried values first. Any further results collect a value from each iteration,
    // and have no matching operand.
    "onnx.Loop": (op) =>
      perResult(op, (i) =>
        2 + i < op.operands.length
          ? { operands: [2 + i], args: [[2 + i]], yields: [[1 + i]] }
          : { yields: [[1 + i]] },
      ),
    "torch.prim.If": branchResults,
    "onnx.If": branchResults,
  },
  tensorConstant: (type) => (type.startsWith("!torch") ? "torch.vtensor.literal" : undefined),
};
