/** Each identity is proved with the real compiler against onnxruntime, whether or not the compiler fails on its op. */
import { expect, it } from "vitest";
import { prepare } from "../../../src/input/job.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { NO_BLAME } from "../../../src/reduce/search/case.ts";
import { Provers } from "../../../src/patch/provers.ts";
import { subjectOf } from "../../../src/rewrite/reproducer.ts";
import { identities } from "../../../src/rewrite/rewrites/framework.ts";
import { withSteps } from "../../../src/rewrite/search.ts";
import { openSession } from "../../../src/session/session.ts";
import { withScope } from "../../../src/system/scope.ts";
import { PYTHON } from "../../support/python.ts";
import { NEW } from "../../support/releases.ts";
import { workspace } from "../../support/workspace.ts";

const typeOf = (text) =>
  text ? `!torch.vtensor<${text.includes("],") ? text : `${text},f32`}>` : "!torch.none";
const literalOf = (value) =>
  typeof value === "string"
    ? `"${value}"`
    : Array.isArray(value)
      ? `[${value.map(literalOf)}]`
      : `${value} : si64`;

/** An operand is the type of an argument, `""` if it is left out, or the integers of a constant. */
function programOf(kind, operands, result, settings = {}) {
  const shapeOf = (value) => (Array.isArray(value) ? [value.length] : []);
  const types = operands.map((each) => typeOf(typeof each === "string" ? each : `[${shapeOf(each)}],si64`));
  const args = operands.flatMap((each, i) => (each && typeof each === "string" ? i : []));
  const constants = operands.map((each, i) => {
    if (args.includes(i)) return "";
    if (each === "") return `%${i} = "torch.constant.none"() : () -> !torch.none`;
    const value = `dense<${JSON.stringify(each)}> : tensor<${[...shapeOf(each), "si64"].join("x")}>`;
    return `%${i} = "torch.operator"() <{name = "onnx.Constant"}> {torch.onnx.value = ${value}} : () -> ${types[i]}`;
  });
  const attributes = Object.entries(settings).map(
    ([name, value]) => `torch.onnx.${name} = ${literalOf(value)}`,
  );
  const text = `"builtin.module"() ({
"func.func"() <{function_type = (${args.map((i) => types[i])}) -> ${typeOf(result)}, sym_name = "main"}> ({
^bb0(${args.map((i) => `%${i}: ${types[i]}`)}):
${constants.join("\n")}
%y = "torch.operator"(${operands.map((_, i) => `%${i}`)}) <{name = "onnx.${kind}"}> {${attributes}} : (${types}) -> ${typeOf(result)}
"func.return"(%y) : (${typeOf(result)}) -> ()
}) {torch.onnx_meta.opset_version = 20 : si64} : () -> ()
}) : () -> ()`;
  return parse({ text });
}

const SAME = { kernel_shape: [3, 2], strides: [2, 1] };
const CASES = [
  ["with its bias", "Conv", ["[1,2,6]", "[3,2,2]", "[3]"], "[1,3,5]"],
  ["in two dimensions", "Conv", ["[1,2,6]", "[3,2,2]"], "[1,3,3]", { pads: [1, 0], strides: [2] }],
  ["with its padding", "LpPool", ["[1,1,6,5]"], "[1,1,3,5]", { ...SAME, auto_pad: "SAME_LOWER" }],
  ["with its padding", "Conv", ["[1,1,6,5]", "[2,1,3,2]"], "[1,2,3,5]", { ...SAME, auto_pad: "SAME_UPPER" }],
  [
    "with a size",
    "Resize",
    ["[1,1,2,2]", "", "", [4, 6]],
    "[1,1,4,4]",
    { axes: [2, 3], keep_aspect_ratio_policy: "not_larger" },
  ],
  [
    "as a Conv",
    "ConvTranspose",
    ["[1,4,5]", "[4,3,3]", "[6]"],
    "[1,6,10]",
    { group: 2, strides: [2], pads: [1, 1], output_padding: [1] },
  ],
  [
    "as a Conv",
    "ConvTranspose",
    ["[1,2,3,4]", "[2,3,3,2]"],
    "[1,3,7,6]",
    { strides: [2, 1], dilations: [1, 2] },
  ],
  ["on an image", "Resize", ["[1,2,3]", "", "", [1, 2, 6]], "[1,2,6]", { mode: "linear" }],
  ["with the sizes", "Reshape", ["[1,1]", "[3],si64"], "[?,?,?]"],
  ["left out", "Dropout", ["[3]"], "[3]"],
  ["with its batch", "MatMul", ["[?,2,3]", "[3,4]"], "[?,2,4]"],
  ["as a MatMul", "MatMulInteger", ["[2,3],ui8", "[3,4],ui8", "[],ui8"], "[2,4],si32"],
  ["by way of", "Cast", ["[5]"], "[5],si8", { to: 3 }],
  ["from parts", "Cast", ["[5],si64"], "[5]", { to: 1 }],
  ["by dividing", "QuantizeLinear", ["[7]", "[]"], "[7],ui8"],
  ["as convolutions", "STFT", ["[1,20,1]", 4, "[8]"], "[1,4,5,2]"],
  ["as products", "DFT", ["[2,6,3,1]", 8, 1], "[2,5,3,2]", { onesided: 1 }],
  ["as products", "DFT", ["[2,3,5,2]"], "[2,3,5,2]", { inverse: 1 }],
  ["by gathering", "GridSample", ["[1,2,3,4]", "[1,2,2,2]"], "[1,2,2,2]", { padding_mode: "border" }],
];

it("has only identities that agree with the ops that they stand for", async () => {
  const { dir: cwd } = workspace({ "model.mlir": "module {}" });
  const command = ["iree-compile", "model.mlir", "--iree-hal-target-backends=llvm-cpu"];
  const options = { cwd, command, output: "out", iree: NEW, python: PYTHON };
  await withScope(options, async (scope) => {
    const job = await prepare(options, scope);
    const provers = new Provers(job, await openSession(job, scope, options));
    const claim = { pipelines: [job.targets[0].pipeline], options: { signal: scope.signal } };
    for (const [words, ...op] of CASES) {
      const program = programOf(...op);
      const prover = await provers.of(program);
      const subject = subjectOf({ program }, { ...claim, wanted: {}, blame: NO_BLAME });
      const [node] = subject.suspects;
      const proposed = await identities.propose(node, { ...prover.config, program, signal: scope.signal });
      const replacement = proposed.find(({ how }) => how.startsWith(words));
      const rewritten =
        replacement && withSteps(program, [{ replacements: new Map([[node.id, replacement.ops]]) }]);
      const proof = rewritten && (await prover.prove({ ...subject, rewritten }));
      expect.soft(proof, `${op[0]} ${words}`).toEqual({ verdict: "holds", checkedAgainst: "onnxruntime" });
    }
  });
});
