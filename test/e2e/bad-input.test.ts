import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { NEW } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

const FILES = {
  "good.mlir":
    "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n  %y = math.absf %x : tensor<4xf32>\n  return %y : tensor<4xf32>\n}\n",
  "notes.mlir": "Dear team, the model is attached.\n",
  "image.mlir": "\x89PNG\0\0",
  "empty.mlir": "",
  "photos/cat.jpg": "",
};
const VMVX = "--iree-hal-target-backends=vmvx";

it.each([
  [`-- iree-compile missing.mlir ${VMVX}`, 2, "missing.mlir does not exist"],
  [`-- ./no-compiler good.mlir`, 2, "./no-compiler does not exist"],
  [`-- iree-compile good.mlir --iree-hal-target-backend=vmvx`, 2, /fault is in the command.*Did you mean/s],
  [`good.mlir --target vmxv`, 2, /fault is in the command.*registered backends/s],
  [`-- iree-compile good.mlir`, 2, "names no target"],
  [`-- iree-compile notes.mlir ${VMVX}`, 2, /notes\.mlir is not valid MLIR.*line 1/],
  [`image.mlir`, 2, "holds binary data"],
  [`empty.mlir`, 2, "is empty"],
  [`photos`, 2, "is a folder"],
  [`-- iree-compile good.mlir || true`, 2, "shell syntax that cannot be followed"],
  [`-- cd photos && iree-compile good.mlir`, 2, "'cd' in the command reads neither the input"],
  [`-- iree-compile good.mlir ${VMVX} | tee log`, 3, "Nothing fails"],
  [`-- iree-compile @flags.txt`, 2, "flags.txt does not exist"],
  [`good.mlir -o photos`, 2, "holds something other than a result"],
  [`good.mlir --jobs many`, 2, "whole number"],
  [`good.mlir --iree newest`, 2, "neither a folder nor a release"],
  [`-- iree-compile good.mlir ${VMVX}`, 3, "Nothing fails"],
])("answers '%s' with status %i", async (line, status, message) => {
  const { shrink, path } = workspace(FILES);
  const { exitCode, stderr, stdout } = await shrink(["--quiet", "--iree", NEW, ...line.split(" ")]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([exitCode, stdout, existsSync(path("good.shrink"))]).toEqual([status, "", false]);
});
