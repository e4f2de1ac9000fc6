import { expect, it } from "vitest";
import { chainsInRunLines } from "../../src/input/run-lines.ts";
import { wordsOf } from "../../src/system/flags.ts";
import { workspace } from "../support/workspace.ts";

async function commandsIn(text) {
  const { path, dir } = workspace({ "t.mlir": text });
  const chains = await chainsInRunLines(path("t.mlir"), dir);
  return chains.map(({ commands }) =>
    commands.map(({ program, flags }) => [program, ...wordsOf(flags)].join(" ")),
  );
}

it.each(["\n", "\r\n"])(
  "follows continued lines, definitions and temporary files, with the line end %j",
  async (end) => {
    const lines = [
      "// DEFINE: %{passes} = -cse \\",
      "// DEFINE:   -inline",
      "// RUN: mlir-opt %s \\",
      "// RUN:   %{passes} -o %t.mlir",
      "// RUN: mlir-translate %t.mlir --mlir-to-llvmir | FileCheck %s",
      "// RUN: mlir-opt < %s -sccp",
    ];
    expect(await commandsIn(lines.join(end))).toEqual([
      ["mlir-opt -cse -inline", "mlir-translate --mlir-to-llvmir"],
      ["mlir-opt -sccp"],
    ]);
  },
);

it("takes no command that does not start with a tool of MLIR", async () => {
  expect(await commandsIn("// RUN: rm %s\n// RUN: rm -rf %t && mlir-opt %s -cse")).toEqual([
    ["mlir-opt -cse"],
  ]);
});

it("names a substitution that it does not know", async () => {
  await expect(commandsIn("// RUN: mlir-opt %s %my_flags")).rejects.toThrow("%my_flags");
});

it.each([
  ["// RUN: %if asserts %{ mlir-opt %s -a %} %else %{ %if !x %{ mlir-opt %s -b %} %}", "mlir-opt -b"],
  ["// RUN: mlir-opt %s -b -o %t_first.mlir", "mlir-opt -b"],
  ["// RUN: mlir-opt %s -b | FileCheck %s -DFILE=%basename_t", "mlir-opt -b"],
  ["// RUN: ( mlir-opt %s -b ) | FileCheck %s", "mlir-opt -b"],
  ["// RUN: mlir-opt %s \\\n// A comment.\n// RUN: -b", "mlir-opt -b"],
  ["// RUN: mlir-opt %s -b\n// END.\n// RUN: mlir-opt %s -c", "mlir-opt -b"],
])("reads %j as lit does", async (text, command) => {
  expect(await commandsIn(text)).toEqual([[command]]);
});
