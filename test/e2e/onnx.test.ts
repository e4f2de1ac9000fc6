import { expect, it } from "vitest";
import { NEW, OLD } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

/** Just enough of Protocol Buffers for small numbers and short messages. */
const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);
function field(number, ...parts) {
  if (typeof parts[0] === "number") return Buffer.from([number << 3, ...varint(parts[0])]);
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(body.length)]), body]);
}

const node = (op, input, output, ...rest) =>
  field(1, field(1, input), field(2, output), field(4, op), ...rest);
const floats = (number, name, ...sizes) =>
  field(
    number,
    field(1, name),
    field(2, field(1, field(1, 1), field(2, ...sizes.map((size) => field(1, field(1, size)))))),
  );

/** The float attribute `seed = 1`, with which IREE 3.14.0 cannot lower the op. */
const SEED = field(5, field(1, "seed"), [0x15, 0, 0, 0x80, 0x3f], [0xa0, 1, 1]);

const modelAt = (opset) =>
  Buffer.concat([
    field(1, 8),
    field(8, field(2, opset)),
    field(
      7,
      node("Relu", "x", "a"),
      node("RandomUniformLike", "a", "b", SEED, field(3, "/noise/Größe")),
      node("Neg", "b", "y"),
      field(2, "secret"),
      floats(11, "x", 8),
      floats(12, "y", 8),
    ),
  ]);

it("imports an ONNX model, and gives one reproducer for a failure on all targets", async () => {
  const { shrink, result } = workspace({ "model.onnx": modelAt(17), "notes.onnx": "not a model" });
  await shrink(["model.onnx", "--iree", NEW]);
  expect(result("model.shrink").failures).toMatchObject([
    {
      targets: ["llvm-cpu", "vmvx", "vulkan-spirv"],
      opKinds: ["onnx.RandomUniformLike"],
      sites: [{ at: "/noise/Größe" }],
    },
  ]);
  expect(await shrink(["notes.onnx", "--iree", NEW])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cannot import"),
  });
});

it.each([
  [NEW, [], 17],
  [NEW, ["--opset", "13"], 13],
  [OLD, ["--opset", "18"], 18],
])("imports a model of opset 13 with %s and %j at opset %i", async (release, options, opset) => {
  const { shrink, result } = workspace({
    "model.onnx": modelAt(13),
    "test.sh": '#!/bin/sh\ngrep -q onnx.Neg "$1"',
  });
  await shrink(["model.onnx", "--iree", release, "--test", "test.sh", ...options]);
  expect(result("model.shrink").failures[0].text).toContain(`opset_version = ${opset} `);
});
