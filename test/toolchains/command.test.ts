import { describe, expect, it } from "vitest";
import { parseFlags, wordsOf } from "../../src/system/flags.ts";
import { parseCommand, parseCommandLine, runLineOf } from "../../src/toolchains/command-line.ts";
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

  it.each(["--split-input-file", "--run-reproducer"])(
    "does not take the input for the value of %s",
    (name) => {
      const { dir } = workspace({ "m.mlir": "" });
      expect(parseCommand(["mlir-opt", name, "m.mlir"], dir).input).toBe("m.mlir");
      expect(
        parseCommandLine(["mlir-opt", name, "m.mlir"], dir, "other.mlir")[0].commands[0].input,
      ).toBeUndefined();
    },
  );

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

describe("parseCommandLine", () => {
  const shapeOf = (...line) =>
    parseCommandLine(line, ".").map(({ commands }) =>
      [
        commands[0].input,
        ...commands.map(({ program, flags }) => [program, ...wordsOf(flags)].join(" ")),
      ].join(" > "),
    );

  it.each([
    [["a m.mlir -x | b -y"]],
    [["bash", "-o", "pipefail", "-ec", "a -x < m.mlir 2>&1 | b - -y -o out | tee log"]],
    [["a", "m.mlir", "-x", "|", "b", "-y"]],
    [["set -e; a m.mlir -x -o t && b t -y > /dev/null"]],
    [["cat m.mlir | not --crash a -x > t.mlir\nenv b -y < t.mlir | grep error"]],
  ])("finds the stages of %j", (line) => {
    expect(shapeOf(...line)).toEqual(["m.mlir > a -x > b -y"]);
  });

  it("keeps apart commands that each read the input", () => {
    expect(shapeOf("a m.mlir -x && a m.mlir -y")).toEqual(["m.mlir > a -x", "m.mlir > a -y"]);
  });

  it("leaves the options of a pass as they are", () => {
    expect(shapeOf(`a m.mlir '--p=f(g{x=1 y=$2})' --q={1,2} | b`)).toEqual([
      "m.mlir > a --p=f(g{x=1 y=$2}) --q={1,2} > b",
    ]);
  });

  it("sets a runner's line and a FileCheck aside", () => {
    const [compiled, checked] = parseCommandLine(
      [
        "iree-compile m.mlir -o m.vmfb && iree-run-module --module=m.vmfb --input=1; a m.mlir | FileCheck m.mlir",
      ],
      ".",
    );
    expect([compiled.commands, runLineOf(compiled)]).toMatchObject([
      [{}],
      "iree-run-module --module=m.vmfb --input=1",
    ]);
    expect(checked).toMatchObject({ commands: [{}], check: { program: "FileCheck" } });
  });

  it.each([
    ["a $(ls) | b", "cannot be followed: $(ls)"],
    ["a $NOT_SET_ANYWHERE | b", "$NOT_SET_ANYWHERE, which is not set"],
    ["a 'm.mlir | b", "Check its quotes"],
  ])("refuses %s", (line, message) => {
    expect(() => parseCommandLine([line], ".")).toThrow(message);
  });
});
