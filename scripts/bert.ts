// Writes a BERT encoder as torch-onnx MLIR, in the style of a tf2onnx export:
// a dynamic batch, activations flattened to ?x768, and reshapes whose target
// shape is computed at run time.
//
//   tsx scripts/bert.ts [--layers 12] [--weights] > model.mlir
//
// Weights are splats unless --weights is given; then they are dense_resource
// blobs, about 57 MB of text a layer.
import { once } from "node:events";
import { parseArgs } from "node:util";

const { values: options } = parseArgs({
  options: { layers: { type: "string", default: "12" }, weights: { type: "boolean" } },
});
const [SEQ, HIDDEN, HEADS, HEAD, WIDE] = [256, 768, 12, 64, 3072];

type Shape = (number | "?")[];

interface Value {
  readonly id: string;
  readonly shape: Shape;
  readonly type: string;
}

interface OpOptions {
  readonly element?: string;
  readonly attrs?: Record<string, string>;
}

const lines: string[] = [];
const blobs: { name: string; count: number }[] = [];
let next = 0;
const tensor = (shape: Shape, element = "f32"): string => `!torch.vtensor<[${shape}],${element}>`;

function op(
  name: string,
  inputs: Value[],
  shape: Shape,
  { element = "f32", attrs = {} }: OpOptions = {},
): Value {
  const value = { id: `%${next++}`, shape, type: tensor(shape, element) };
  const pairs = Object.entries(attrs).map(([key, text]) => `torch.onnx.${key} = ${text}`);
  lines.push(
    `    ${value.id} = torch.operator "onnx.${name}"(${inputs.map((v) => v.id).join(", ")})` +
      `${pairs.length ? ` {${pairs.join(", ")}}` : ""}` +
      ` : (${inputs.map((v) => v.type).join(", ")}) -> ${value.type}`,
  );
  return value;
}

const list = (items: number[]): string => `[${items.map((n) => `${n} : si64`).join(", ")}]`;
const ints = (items: number[]): Value =>
  op("Constant", [], [items.length], {
    element: "si64",
    attrs: { value: `dense<[${items}]> : tensor<${items.length}xsi64>` },
  });
const scalar = (n: number): Value =>
  op("Constant", [], [], { attrs: { value: `dense<${n.toExponential(6)}> : tensor<f32>` } });

function weight(shape: number[]): Value {
  const type = `tensor<${shape.join("x")}xf32>`;
  const name = `_weight_${next}`;
  if (options.weights) blobs.push({ name, count: shape.reduce((a, b) => a * b) });
  const splat = (0.01 + next / 1e6).toExponential(6);
  const value = options.weights ? `dense_resource<${name}>` : `dense<${splat}>`;
  return op("Constant", [], shape, { attrs: { value: `${value} : ${type}` } });
}

const same = (name: string, first: Value, ...rest: Value[]): Value => op(name, [first, ...rest], first.shape);
const dense = (x: Value, width: number): Value =>
  same("Add", op("MatMul", [x, weight([Number(x.shape[1]), width])], ["?", width]), weight([width]));
const transpose = (x: Value, perm: number[]): Value =>
  op(
    "Transpose",
    [x],
    perm.map((axis) => x.shape[axis] ?? "?"),
    { attrs: { perm: list(perm) } },
  );
const flatten = (x: Value): Value => op("Reshape", [x, ints([-1, HIDDEN])], ["?", HIDDEN]);

function unflatten(x: Value, batch: Value, rest: number[]): Value {
  const target = op("Concat", [batch, ints(rest)], [rest.length + 1], {
    element: "si64",
    attrs: { axis: "0 : si64" },
  });
  return op("Reshape", [x, target], ["?", ...rest]);
}

function layerNorm(x: Value): Value {
  const mean = (v: Value): Value =>
    op("ReduceMean", [v, ints([-1])], [...v.shape.slice(0, -1), 1], { attrs: { keepdims: "1 : si64" } });
  const centred = same("Sub", x, mean(x));
  const deviation = same("Sqrt", same("Add", mean(same("Mul", centred, centred)), scalar(1e-12)));
  return same("Add", same("Mul", same("Div", centred, deviation), weight([HIDDEN])), weight([HIDDEN]));
}

function gelu(x: Value): Value {
  const cubic = same("Mul", same("Mul", same("Mul", x, x), x), scalar(0.044715));
  const curve = same("Tanh", same("Mul", same("Add", x, cubic), scalar(0.797885)));
  return same("Mul", x, same("Mul", same("Add", curve, scalar(1)), scalar(0.5)));
}

function encoderLayer(x: Value, batch: Value, mask: Value): Value {
  const heads = (perm: number[]): Value =>
    transpose(unflatten(dense(x, HIDDEN), batch, [SEQ, HEADS, HEAD]), perm);
  const [query, key, value] = [heads([0, 2, 1, 3]), heads([0, 2, 3, 1]), heads([0, 2, 1, 3])];
  const scores = same("Mul", op("MatMul", [query, key], ["?", HEADS, SEQ, SEQ]), scalar(0.125));
  const attention = op("Softmax", [same("Add", scores, mask)], scores.shape, { attrs: { axis: "3 : si64" } });
  const context = flatten(transpose(op("MatMul", [attention, value], value.shape), [0, 2, 1, 3]));
  const mixed = layerNorm(same("Add", dense(context, HIDDEN), x));
  return layerNorm(same("Add", dense(gelu(dense(mixed, WIDE)), HIDDEN), mixed));
}

const argument = (index: number, shape: Shape, element: string): Value => ({
  id: `%arg${index}`,
  shape,
  type: tensor(shape, element),
});
const tokens = argument(0, ["?", SEQ], "si64");
const segments = argument(1, ["?", 2], "f32");
const padding = argument(2, ["?", 1, 1, SEQ], "f32");

// tf2onnx slices shapes as floats, so the batch size reaches the reshapes as tensor data.
const size = op("Cast", [op("Shape", [tokens], [2], { element: "si64" })], [2], {
  attrs: { to: "1 : si64" },
});
const rows = op("Slice", [size, ints([0]), ints([1]), ints([0])], [1]);
const batch = op("Cast", [rows], [1], { element: "si64", attrs: { to: "7 : si64" } });
const words = op("Gather", [weight([1024, HIDDEN]), tokens], ["?", SEQ, HIDDEN], {
  attrs: { axis: "0 : si64" },
});
const kinds = op("MatMul", [segments, weight([2, HIDDEN])], ["?", HIDDEN]);
const embedded = same(
  "Add",
  same("Add", unflatten(kinds, batch, [SEQ, HIDDEN]), words),
  weight([1, SEQ, HIDDEN]),
);
const mask = same("Mul", same("Sub", padding, scalar(1)), scalar(10000));

let hidden = flatten(layerNorm(embedded));
for (let layer = 0; layer < Number(options.layers); layer++) hidden = encoderLayer(hidden, batch, mask);
const logits = dense(hidden, 2);

const write = async (text: string): Promise<unknown> =>
  process.stdout.write(text) || (await once(process.stdout, "drain"));
const signature = [tokens, segments, padding].map((v) => `${v.id}: ${v.type}`).join(", ");
const meta = [
  "ir_version = 7 : si64",
  "opset_version = 21 : si64",
  'producer_name = "tf2onnx"',
  'producer_version = "1.5.2"',
].map((pair) => `torch.onnx_meta.${pair}`);
await write(
  `module {\n  func.func @tf2onnx(${signature}) -> ${logits.type} attributes {${meta.join(", ")}} {\n` +
    `${lines.join("\n")}\n    return ${logits.id} : ${logits.type}\n  }\n}\n`,
);

if (blobs.length) {
  await write("\n{-#\n  dialect_resources: {\n    builtin: {\n");
  let state = 1;
  for (const [index, { name, count }] of blobs.entries()) {
    const data = Float32Array.from(
      { length: count },
      () => ((state = (state * 48271) % 2147483647) / 2147483647 - 0.5) / 10,
    );
    const hex = Buffer.from(data.buffer).toString("hex").toUpperCase();
    await write(`      ${name}: "0x04000000${hex}"${index + 1 < blobs.length ? "," : ""}\n`);
  }
  await write("    }\n  }\n#-}\n");
}
