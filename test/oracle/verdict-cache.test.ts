import { chmodSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { fromDocument } from "../../src/oracle/source.ts";
import { VerdictCache } from "../../src/oracle/verdict-cache.ts";
import { pipelineOf } from "../support/pipelines.ts";
import { workspace } from "../support/workspace.ts";

const ERROR = { kind: "diagnostic", stage: "compile", key: "k", message: "no secret_layer", details: "" };

/** `isRun` says whether a test had to be run. Each call stands for a new run of mlir-shrink, unless it names a cache. */
function setUp() {
  const { path } = workspace({ compiler: "\x7fELF", script: "#!/bin/sh" });
  chmodSync(path("compiler"), 0o755);
  const folder = path("cache");
  const isRun = async ({
    cache = new VerdictCache(folder),
    text = "secret_layer ⟦10:2010⟧",
    flags = "",
    tool = "compiler",
    env,
    failures = [ERROR],
    ...options
  } = {}) => {
    const [stage] = pipelineOf(`iree-compile --a=1${flags}`);
    const pipeline = [{ ...stage, tool: { ...stage.tool, path: path(tool), env } }];
    const run = async () => ({ failures, matched: true, seconds: 1, output: "secret_layer" });
    const outcome = await cache.recall({ pipeline, source: fromDocument({ text }) }, options, run);
    expect(outcome.failures.map(({ key }) => key)).toEqual(failures.map(({ key }) => key));
    return !outcome.isRecalled;
  };
  return { path, folder, isRun, entries: () => readdirSync(folder).map((name) => join(folder, name)) };
}

it("recalls a verdict in a later run, also when the weights have moved in the file", async () => {
  const { isRun } = setUp();
  expect([await isRun(), await isRun(), await isRun({ text: "secret_layer ⟦50:2050⟧" })]).toEqual([
    true,
    false,
    false,
  ]);
});

it.each([
  ["another program", { text: "other" }],
  ["other flags", { flags: " --b" }],
  ["another variable", { env: { A: "1" } }],
  ["less time than the compile took", { seconds: 0.5 }],
])("recalls nothing for %s", async (_name, change) => {
  const { isRun } = setUp();
  expect([await isRun(), await isRun(change)]).toEqual([true, true]);
});

it("recalls nothing after the compiler is rebuilt, or with another of its variables exported", async () => {
  const { isRun, path } = setUp();
  await isRun();
  writeFileSync(path("compiler"), "\x7fELF, rebuilt");
  expect(await isRun()).toBe(true);
  vi.stubEnv("IREE_LLVM_EMBEDDED_LINKER_PATH", "lld");
  expect(await isRun().finally(() => vi.unstubAllEnvs())).toBe(true);
});

it.each([
  ["a script, which may read anything", { tool: "script" }],
  ["a hang", { failures: [{ ...ERROR, kind: "hang" }], seconds: 1 }],
])("stores no verdict of %s", async (_name, test) => {
  const { isRun } = setUp();
  expect([await isRun(test), await isRun(test)]).toEqual([true, true]);
});

it("stores nothing of the model in readable form, and takes a damaged entry for a missing one", async () => {
  const { isRun, entries } = setUp();
  await isRun();
  const [entry] = entries();
  expect(readFileSync(entry, "latin1")).not.toContain("secret");
  writeFileSync(entry, "damaged");
  expect([await isRun(), await isRun()]).toEqual([true, false]);
});

it("forgets the verdicts that have misled a search", async () => {
  const { isRun, folder } = setUp();
  const cache = new VerdictCache(folder);
  await Promise.all([isRun(), isRun({ text: "unused" })]);
  await isRun({ cache });
  await cache.distrust();
  expect([await isRun({ cache, text: "unused" }), await isRun(), await isRun({ text: "unused" })]).toEqual([
    true,
    true,
    false,
  ]);
});

it("removes the verdicts that have gone unused for longest when there are too many", async () => {
  const { isRun, folder, entries } = setUp();
  const cache = new VerdictCache(folder);
  for (const text of "abcde") await isRun({ cache, text });
  for (const entry of entries()) utimesSync(entry, 1, 1);
  await isRun({ text: "c" });
  await cache.prune(4);
  expect([entries().length, await isRun({ text: "c" })]).toEqual([3, false]);
});
