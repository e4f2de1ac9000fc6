import { expect, it } from "vitest";
import { NEW } from "../support/releases.ts";
import { workspace } from "../support/workspace.ts";

const CLEAN = `func.func @main(%x: tensor<2xf32>) -> tensor<2xi8> {
  %w = arith.constant dense<2.0> : tensor<2xf32>
  %y = arith.mulf %x, %w : tensor<2xf32>
  %z = arith.fptoui %y : tensor<2xf32> to tensor<2xi8>
  return %z : tensor<2xi8>
}
`;
const ELIDED = CLEAN.replace("dense<2.0>", "dense_resource<__elided__>");
const DUMP = "// -----// IR Dump After CSE (cse) //----- //\n";

async function run(contents, target = "vmvx") {
  const { shrink, result } = workspace({ "model.mlir.txt": contents });
  const ending = await shrink([
    "--iree",
    NEW,
    "--only",
    "slice",
    "--",
    "iree-compile",
    "model.mlir.txt",
    `--iree-hal-target-backends=${target}`,
  ]);
  return {
    ...ending,
    text:
      ending.exitCode === 0 &&
      result("model.shrink")
        .failures.map(({ text }) => text)
        .join(),
  };
}

it.each([
  ["CRLF", CLEAN.replaceAll("\n", "\r\n"), ""],
  ["a byte-order mark", `\uFEFF${CLEAN}`, "byte-order mark"],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`, "utf16le"), "UTF-16"],
  ["a title", `Model of nightly 12 (see model.py)\n\n${CLEAN}`, "a title"],
  ["a Markdown fence", `# Bug\nRun \`this\`:\n\`\`\`mlir\n${CLEAN}\`\`\`\nThanks!\n`, "Markdown fence"],
  ["a dump's header", DUMP + CLEAN, ""],
  ["elided weights", ELIDED, ""],
])("gives the same result for a file with %s", async (_, contents, notice) => {
  const { text, stderr } = await run(contents);
  expect(text).toMatch(
    /^\/\/ RUN: .*\nmodule \{\n {2}func.func @main\(%arg0: tensor<2xf32>\) -> tensor<2xi8> \{\n {4}%0 = arith.fptoui [^\n]*\n {4}return/,
  );
  expect(stderr).toContain(notice);
});

it.each([
  ["elided weights and no bug", ELIDED, 3, /weights were left out.*Nothing fails/s],
  ["two dumps", DUMP + CLEAN + DUMP + CLEAN, 2, "holds 2 programs"],
  ["its end missing", CLEAN.slice(0, 150), 2, "is cut short"],
  ["too deep a nest", '"a.b"() ({\n'.repeat(300) + "}) : () -> ()\n".repeat(300), 2, "nested over 200 deep"],
])("names the cause for a file with %s", async (_, contents, status, message) => {
  const { exitCode, stderr } = await run(contents, "llvm-cpu");
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(status);
});

it("takes no target's complaint about elided weights for a bug", async () => {
  const { shrink } = workspace({ "model.mlir": ELIDED.replaceAll("xi8", "xi32") });
  const { exitCode, stderr } = await shrink(["--iree", NEW, "model.mlir"]);
  expect(stderr).toMatch(/weights were left out.*Nothing fails/s);
  expect(exitCode).toBe(3);
});
