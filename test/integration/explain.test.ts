import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { chain } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { ROOT, workspace } from "../support/workspace.ts";

/** It fails on 24 or more f32 values. One flag avoids that, and another only seems to while the model is small. */
const COMPILER = `
  [ "$1" = --help ] && { printf '  %s - Switches it\\n' --iree-vmvx-tile --iree-vmvx-tiny-tiles --iree-other; exit; }
  [[ $* = *vmvx-tile=false* ]] || { [[ $* = *tiny-tiles=true* ]] && ! has demo.other; } && { cp "$file" "\${@: -1}"; exit; }
  size=$(grep -oP 'tensor<\\K\\d+(?=xf32)' "$file" | head -n 1)
  has bug.a && [ "\${size:-0}" -ge 24 ] && [[ $* = *=vmvx* ]] && fail bug.a "cannot tile"`;

it("finds the threshold, a twin and the flag that works on the whole input, in a later run", async () => {
  const model = chain(["demo.other", "bug.a", "demo.other"], { type: "tensor<100xf32>" });
  const { shrink, result, read, write } = workspace({ "model.mlir": model, ...standIn(COMPILER) });
  await shrink(["-o", "out", ...COMMAND]);
  const [{ dir }] = result().failures;
  write(`out/${dir}/issue.md`, `${read("out", dir, "issue.md")}\nMy own words.\n`);
  for (let run = 0; run < 2; run++) expect((await shrink(["explain", "out"])).exitCode).toBe(0);

  const { conditions, workarounds } = result().failures[0].explanation;
  expect(conditions).toEqual(
    expect.arrayContaining([
      expect.stringMatching(
        /^needs dimension 0 of argument 0 to be 24 or more: it fails with 24, .*, 100, .* 23$/,
      ),
      "element type: it fails with f32; passes with f16, bf16",
      "passes on llvm-cpu, vulkan-spirv",
    ]),
  );
  expect(read("out", dir, "twin.mlir")).toContain("tensor<23xf32>");
  expect(workarounds).toMatchObject([{ flags: ["--iree-vmvx-tile=false"], checkedOn: "input" }]);
  expect(read("out", dir, "issue.md").match(/Workarounds|My own words/g)).toEqual([
    "Workarounds",
    "My own words",
  ]);
  expect(read("out/report.html")).toContain("--iree-vmvx-tile=false");
});

it.each([
  [
    "keeps",
    "crashes on the other targets too",
    '[[ $* = *=vmvx* || $1 = --help ]] || cp "$file" "${@: -1}"',
    true,
  ],
  [
    "drops",
    "cannot be tried elsewhere",
    '[[ $* = *=vmvx* || $1 = --help ]] || { fail bug.a "no"; exit 1; }',
    false,
  ],
])("%s a flag after which the run crashes, if it %s", async (_verb, _case, otherTargets, isKept) => {
  const { shrink, result } = workspace({
    "model.mlir": chain(["bug.a"], { type: "tensor<24xf32>" }),
    ...standIn(`${otherTargets}\n${COMPILER}`),
    // A runner that crashed on a trivial program too would say nothing about the flag.
    "bin/iree-run-module": `#!/bin/bash
for word; do [[ $word = --module=* ]] && grep -q bug.a "\${word#*=}" && kill -SEGV $$; done; exit 0`,
  });
  await shrink(["-o", "out", "--explain", ...COMMAND]);
  const flags = result().failures[0].explanation.workarounds.flatMap((each) => each.flags);
  expect(flags.includes("--iree-vmvx-tile=false")).toBe(isKept);
});

it("explains a result of the first release", async () => {
  const { shrink, result, dir } = workspace();
  cpSync(join(ROOT, "test/released/173ccaf"), dir, { recursive: true });
  expect((await shrink(["explain", "finished", "--iree", "bin"])).exitCode).toBe(0);
  expect(result("finished").failures[0].explanation.conditions.join()).toContain(
    "passes without any one of bug.a",
  );
});

it("finds that the failure needs a constant, and makes it an argument in the twin", async () => {
  const T = "tensor<4xf32>";
  const model = chain(["bug.a"]).replace(
    '%0 = "bug.a"(%arg, %arg)',
    `%c = "arith.constant"() <{value = dense<2.5> : ${T}}> : () -> ${T}\n    %0 = "bug.a"(%c, %c)`,
  );
  const { shrink, result, read } = workspace({
    "model.mlir": model,
    ...standIn('has bug.a && has arith.constant && fail bug.a "cannot fold"'),
  });
  await shrink(["-o", "out", "--explain", ...COMMAND]);
  const [{ dir, explanation }] = result().failures;
  expect(explanation.conditions.join("\n")).toMatch(/to be a constant: it passes with an argument/);
  expect(read("out", dir, "twin.mlir")).toContain("bug.a");
  expect(read("out", dir, "twin.mlir")).not.toContain("arith.constant");
});

it("explains a result whose working folder is gone", async () => {
  const { shrink, result, path } = workspace({
    "model.mlir": chain(["bug.a"]),
    "gone/file": "",
    ...standIn('has bug.a && fail bug.a "no"'),
  });
  await shrink(["-o", path("out"), "--", path("bin/iree-compile"), path("model.mlir")], {
    cwd: path("gone"),
  });
  rmSync(path("gone"), { recursive: true });
  expect((await shrink(["explain", "out", "--iree", "bin"])).exitCode).toBe(0);
  expect(result().failures[0].explanation.conditions).not.toEqual([]);
});
