import { describe, expect, it } from "vitest";
import { parseFlags, wordsOf } from "../../src/system/flags.ts";
import { parseCommand } from "../../src/toolchains/command.ts";
import { targetOf, withTarget } from "../../src/toolchains/iree/targets.ts";
import { workspace } from "../support/workspace.ts";

const flags = (line) => parseFlags(line.split(" "));

describe("parseCommand", () => {
  it.each([
    ["m.mlir --a=1 -o x", ["--a=1"]],
    ["-o=x -a 1 m.mlir", ["-a", "1"]],
    ["--o x.mlir --switch m.mlir --b 2", ["--switch", "--b", "2"]],
    [
      "--iree-codegen-transform-dialect-library spec.mlir m.mlir",
      ["--iree-codegen-transform-dialect-library", "spec.mlir"],
    ],
  ])("finds the input in '%s'", (line, rest) => {
    const command = parseCommand(["iree-compile", ...line.split(" ")], ".");
    expect([command.input, wordsOf(command.flags)]).toEqual(["m.mlir", rest]);
  });

  it("expands nested response files", () => {
    const { dir } = workspace({ outer: '"my model.mlir"\r\n@inner\r\n', inner: "--a=1 -o x" });
    const command = parseCommand(["iree-compile", "@outer", "--b"], dir);
    expect([command.input, wordsOf(command.flags)]).toEqual(["my model.mlir", ["--a=1", "--b"]]);
  });

  it("takes a command that was pasted as one word, with its environment", () => {
    expect(parseCommand(["A=1 iree-compile 'a b.mlir' \\\n --x"], ".")).toMatchObject({
      program: "iree-compile",
      input: "a b.mlir",
      env: { A: "1" },
    });
  });
});

it.each([
  ["--iree-hal-target-backends vmvx", "vmvx"],
  ["--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu", "llvm-cpu"],
  ["-iree-hal-target-device=vulkan[0]", "vulkan-spirv"],
])("reads and replaces the target of '%s'", (line, target) => {
  expect(targetOf(flags(line))).toBe(target);
  expect(wordsOf(withTarget(flags(`${line} --x`), "cuda"))).toEqual([
    "--iree-hal-target-backends=cuda",
    "--x",
  ]);
});
