import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { needsChromium } from "../support/needs.ts";
import { haystack } from "../support/programs.ts";
import { NEW, OLD, tool } from "../support/releases.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { program, workspace } from "../support/workspace.ts";

const [CPU, VMVX] = ["llvm-cpu", "vmvx"].map((target) => `--iree-hal-target-backends=${target}`);

it("writes an issue and a zip that work elsewhere, and name nothing of this machine", async () => {
  const { shrink, result, read, path, dir, tmp, runScript } = workspace({
    "model.mlir": program("three-bugs"),
  });
  const { stdout } = await shrink([
    "-o",
    "out",
    "--keep",
    "flags",
    "--",
    tool(NEW, "iree-compile"),
    path("model.mlir"),
    CPU,
    "--iree-llvmcpu-target-cpu=host",
  ]);
  const [failure] = result().failures;
  const issue = read("out", failure.dir, "issue.md");
  expect(issue.match(/^### .*/gm)).toEqual([
    "### What happened?",
    "### Steps to reproduce your issue",
    "### What component(s) does this issue relate to?",
    "### Version information",
    "### Additional context",
  ]);
  for (const part of [
    "[llvm-cpu] math.log10: undefined symbol: log10f",
    failure.text,
    "IREE compiler version 3.14.0",
    "phase: `hal`",
    "| `vulkan-spirv` | ",
  ])
    expect(issue).toContain(part);
  expect(issue).toMatch(/says 'host'.*use --iree-llvmcpu-target-cpu=(?!host)\w/);
  expect(stdout).toMatch(/issues\?q=.*log10.*gh issue create --repo iree-org\/iree --title/s);

  await execa("python3", ["-m", "zipfile", "-e", path("out", failure.dir, "repro.zip"), path("else where")]);
  expect(await runScript("else where/repro.sh", NEW)).toMatchObject({
    exitCode: 1,
    all: expect.stringContaining("log10f"),
  });
  const attached = [
    issue,
    read("out/report.html"),
    ...["repro.mlir", "repro.sh", "output.txt", "dispatch.mlir"].map((name) => read("else where", name)),
  ].join();
  for (const local of [dir, tmp, `${homedir()}/`]) expect(attached).not.toContain(local);
});

it("shows a report in light and dark that loads nothing, and keeps a compiler's text as text", async (context) => {
  const browser = await chromium.launch({ executablePath: needsChromium(context) });
  onTestFinished(() => browser.close());
  const nasty = "</pre><img src=x onerror=alert(1)> ``` $(touch owned)";
  const { shrink, path, read, result, runScript } = workspace({
    "model.mlir": haystack(30, { 9: "bug.a", 20: "bug.b" }),
    ...standIn(
      `if has bug.a && has bug.b; then fail bug.b '${nasty}'; elif has bug.a; then fail bug.a aside; fi`,
    ),
  });
  await shrink(["-o", "out", ...COMMAND]);
  const [{ dir }] = result().failures;
  expect(read("out", dir, "issue.md")).toContain("````text\n");
  expect((await runScript(`out/${dir}/repro.sh`, NEW)).all).not.toContain("owned");

  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    const page = await browser.newPage({ colorScheme, viewport: { width: 400, height: 800 } });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(path("out/report.html")).href);
    expect(await page.locator("h2").first().textContent()).toContain(nasty);
    expect(await page.locator(".node.blamed text").first().textContent()).toBe("bug.b");
    expect(await page.locator("section").last().textContent()).toContain("aside");
    expect([
      requests.length,
      await page.locator("img").count(),
      await page.locator("svg.progress .curve").count(),
    ]).toEqual([1, 0, 1]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(400);
    backgrounds.push(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
  }
  expect(new Set(backgrounds).size).toBe(2);
});

it("names the release with the fix, and never takes one that lacks a flag for fixed", async () => {
  const { shrink, result, read } = workspace({
    "conv.mlir": program("grouped-conv"),
    "model.mlir": program("three-bugs"),
  });
  const among = ["--among", `${OLD},${NEW}`];
  await shrink([
    "-o",
    "old",
    "--iree",
    OLD,
    "--against",
    NEW,
    "--only",
    "slice",
    "--",
    "iree-compile",
    "conv.mlir",
    CPU,
  ]);
  const folder = `old/${result("old").failures[0].dir}`;
  await shrink(["releases", folder, ...among]);
  expect((await shrink(["releases", "old", ...among])).stdout).toContain(`fixed in ${NEW}`);
  expect(read(folder, "issue.md").match(/It is fixed in/g)).toHaveLength(1);

  await shrink([
    "-o",
    "new",
    "--iree",
    NEW,
    "--only",
    "slice",
    "--",
    "iree-compile",
    "model.mlir",
    VMVX,
    "--iree-opt-level=O1",
  ]);
  const [{ tried }] = JSON.parse((await shrink(["releases", "new", "--json", ...among])).stdout);
  expect(tried.map(({ fares }) => fares)).toEqual(["not comparable", "fails"]);
});

it("starts from a CI log without compiling the whole input, and goes by the compiler if the log is wrong", async () => {
  const { shrink, result, write, path } = workspace({ "model.mlir": program("three-bugs") });
  const { stderr } = spawnSync(tool(NEW, "iree-compile"), [path("model.mlir"), VMVX, "-o", "/dev/null"], {
    encoding: "utf8",
  });
  const log = stderr
    .replaceAll(path("model.mlir"), "/ci/build/other.mlir")
    .replaceAll("error:", "\x1b[1;31merror:\x1b[0m")
    .replace(/^/gm, "2026-01-02T03:04:05.6789012Z ");
  write("ci.log", Buffer.from(`\uFEFF${log.slice(0, 1200).replaceAll("\n", "\r\n")}`, "utf16le"));
  const command = ["--iree", NEW, "--log", "ci.log", "--only", "slice", "--", "iree-compile", "model.mlir"];

  const trusted = await shrink(["-o", "out", ...command, VMVX]);
  expect(trusted.stderr).not.toContain("Trying the input");
  expect(result().failures).toMatchObject([{ verified: true, opKinds: ["arith.fptoui"] }]);
  expect((await shrink(["-o", "other", ...command, CPU])).stderr).toContain(
    "The log and the compiler disagree",
  );
  expect(result("other").failures).toMatchObject([{ kind: "linker" }]);
});

it("knows the layouts of iree-test-suites and SHARK-TestSuite", async () => {
  const negate =
    "func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {\n%y = stablehlo.negate %x : tensor<2xi8>\nreturn %y : tensor<2xi8>\n}";
  const shark = (name, golden) => ({
    [`suite/${name}/model.torch_onnx.mlir`]: negate,
    [`suite/${name}/commands/compilation.commands.log`]: `iree-compile /ci/test-run/${name}/model.torch_onnx.mlir ${VMVX} -o /ci/compiled_model.vmfb 1> /ci/log 2>&1`,
    [`suite/${name}/commands/compiled_inference.commands.log`]:
      "iree-run-module --module=/ci/compiled_model.vmfb --device=local-task --input='2xi8=@/ci/input.0.bin' --output=@/ci/output.0.bin",
    [`suite/${name}/input.0.bin`]: Buffer.from([1, 2]),
    [`suite/${name}/golden_output.0.bin`]: Buffer.from(golden),
  });
  const { shrink, result, runScript } = workspace({
    ...shark("right", [255, 254]),
    ...shark("wrong", [255, 7]),
    "suite/cleaned/commands/compilation.commands.log": "iree-compile gone.mlir",
    "suite/op/model.mlir": negate,
    "suite/op/input_0.bin": Buffer.from([1, 2]),
    "suite/op/run_module_io_flags.txt": "--input=2xi8=@input_0.bin\n--expected_output=2xi8=-1 -2\n",
  });
  await shrink(["batch", "suite", "-o", "out", "--iree", NEW, "--target", "vmvx"]);
  const { jobs, failures } = result();
  expect(jobs.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
    "cleaned error",
    "op passes",
    "right passes",
    "wrong fails",
  ]);
  expect((await runScript(`out/${failures[0].dir}/repro.sh`, NEW)).all).toContain(
    "does not match the expected (7)",
  );
});

it("does not take a nightly build for the release of its number", async () => {
  const { shrink, result } = workspace({
    "model.mlir": "func.func @main(%x: i32) -> i32 {\n %y = arith.addi %x, %x : i32\n return %y : i32\n}",
    "bin/iree-compile": `#!/bin/sh
      [ "$1" = --version ] && { echo "IREE compiler version ${NEW}rc20260101 @ abc"; exit; }
      ! grep -q addi "$1" || { echo "error: cannot add" >&2; exit 1; }`,
  });
  await shrink(["-o", "out", ...COMMAND]);
  expect(result().failures[0].compiler).toBe(NEW);
  const [history] = JSON.parse((await shrink(["releases", "out", "--json", "--among", NEW])).stdout);
  expect(history).toMatchObject({ firstFailing: `${NEW}rc20260101`, firstFixed: NEW });
});
