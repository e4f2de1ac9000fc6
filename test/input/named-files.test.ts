import { expect, it } from "vitest";
import { filesNamedIn } from "../../src/input/named-files.ts";
import { workspace } from "../support/workspace.ts";

const entry = (name, length) =>
  Buffer.concat([Buffer.from("\n\blocation\x12"), Buffer.from(length), Buffer.from(name)]);

it("finds an ONNX model's external data beside it, also where a chunk ends inside the name", async () => {
  const long = "w".repeat(130);
  const bytes = Buffer.concat([Buffer.alloc((4 << 20) - 15), entry("m.data", [6]), entry(long, [130, 1])]);
  const { path, dir } = workspace({ "models/m.onnx": bytes });
  expect(await filesNamedIn(path("models/m.onnx"), dir)).toEqual([
    path("models/m.data"),
    path("models", long),
  ]);
});

it("finds the objects of an MLIR program in the working folder", async () => {
  const { path, dir } = workspace({ "models/m.mlir": '#hal.executable.object<{path = "lib/k.o"}>' });
  expect(await filesNamedIn(path("models/m.mlir"), dir)).toEqual([path("lib/k.o")]);
});
