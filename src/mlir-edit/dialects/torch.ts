import { newOp, newValue, type Op, type Value } from "../ir/ir.ts";
import { branchResults, perResult, type Dialect } from "./dialect.ts";

/** The element types that PyTorch's codes stand for. */
const TYPE_CODES =
  "ui8 si8 si16 si32 si64 f16 f32 f64 complex<f16> complex<f32> complex<f64> i1 - - - bf16".split(" ");

/** The element types that ONNX's codes stand for. */
const ONNX_TYPE_CODES = "- f32 ui8 si8 ui16 si16 si32 si64 - i1 f16 f64 ui32 ui64 - - bf16".split(" ");

function onnxCast(source: Value, target: Value, element: string): Op[] {
  const properties = [{ name: "name", value: '"onnx.Cast"' }];
  const attributes = [{ name: "torch.onnx.to", value: `${ONNX_TYPE_CODES.indexOf(element)} : si64` }];
  return [newOp("torch.operator", { operands: [source], results: [target], properties, attributes })];
}

function torchCast(source: Value, target: Value, element: string): Op[] {
  const code = newValue("!torch.int");
  const attributes = [{ name: "value", value: `${TYPE_CODES.indexOf(element)} : i64` }];
  return [
    newOp("torch.constant.int", { results: [code], attributes }),
    newOp("torch.prims.convert_element_type", { operands: [source, code], results: [target] }),
  ];
}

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
  // The generic form does not name an op's operands, so a type's code is recognised by matching the result's type.
  isTypeCode: (attribute, code, element, { name }) =>
    /^torch\.onnx\.(to|\w*dtype|stash_type)$/.test(attribute) ||
    (TYPE_CODES[code] === element &&
      name.startsWith("torch.") &&
      (code > 2 || /to_copy|\.to\.|convert|quantize/.test(name))),
  conversion(source, target, [, element], { name, properties, attributes }) {
    const isOnnx = [...properties, ...attributes].some(({ value }) => value?.startsWith('"onnx.'));
    return name.startsWith("torch.") ? (isOnnx ? onnxCast : torchCast)(source, target, element) : undefined;
  },
  tensorConstant: (type) => (type.startsWith("!torch") ? "torch.vtensor.literal" : undefined),
};
