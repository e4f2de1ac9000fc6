import { symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { discover } from "../../src/batch/discover.ts";
import { workspace } from "../support/workspace.ts";

async function jobsIn(files, sources, defaults = {}) {
  const { dir } = workspace(files);
  return JSON.parse(
    JSON.stringify(await discover(sources, { cwd: dir, ...defaults })).replaceAll(dir, "DIR"),
  );
}

it("finds the models in a folder, but not hidden ones or reproducers", async () => {
  const names = [
    "b.onnx",
    "deep/a.mlir",
    "notes.txt",
    ".old/c.mlir",
    "out/.mlir-shrink/lock",
    "out/repro.mlir",
  ];
  const jobs = await jobsIn(Object.fromEntries(names.map((name) => [`m/${name}`, ""])), ["m"]);
  expect(jobs.map(({ name }) => name)).toEqual(["b.onnx", "deep/a.mlir"]);
});

it("lets a job's own settings win over the command line's, and those over the manifest's defaults", async () => {
  const manifest =
    'defaults: {rtol: 1, atol: 1, command: "cc {} -x"}\njobs: [a.mlir, {input: b.mlir, atol: 3}]';
  expect(await jobsIn({ "m/jobs.yaml": manifest }, ["m/jobs.yaml"], { atol: 2 })).toMatchObject([
    { input: "DIR/m/a.mlir", cwd: "DIR/m", command: ["cc", "{}", "-x"], rtol: 1, atol: 2 },
    { atol: 3 },
  ]);
});

it.each([
  ["jobs: [{input: a.mlir, iree: 3.10}]", "in quotes"],
  ["jobs: [{name: a}]", "jobs[0].input"],
  ["jobs: [", "not valid YAML"],
])("refuses the manifest %s", async (text, message) => {
  await expect(jobsIn({ "jobs.yaml": text }, ["jobs.yaml"])).rejects.toThrow(message);
});

it("reads a suite's folder as one job, with its files wherever the folder is now", async () => {
  const files = {
    "s/add/model.mlir": "",
    "s/add/run_module_io_flags.txt": "--input=2xi8=@/ci/input_0.bin\r\n",
  };
  expect(await jobsIn(files, ["s"])).toMatchObject([
    { name: "add", run: expect.stringContaining("@DIR/s/add/input_0.bin") },
  ]);
});

it("follows linked folders, but not in a circle", async () => {
  const { dir, path } = workspace({ "m/a.mlir": "", "store/b.mlir": "" });
  symlinkSync("../store", path("m/linked"));
  symlinkSync("../m", path("store/back"));
  expect((await discover(["m"], { cwd: dir })).map(({ name }) => name)).toEqual(["a.mlir", "linked/b.mlir"]);
});
