import { expect, it } from "vitest";
import { triageTaskOf } from "../../src/batch/triage.ts";
import { workspace } from "../support/workspace.ts";

it.each([
  [{ run: "--input=2xf32=@x.bin" }, "x.bin"],
  [{ run: "--flagfile=io/flags.txt" }, "io/y.npy"],
  [{ command: ["cc", "{}", "@args.txt"] }, "spec.mlir"],
  [{ command: ["cc {} --spec=spec.mlir"] }, "spec.mlir"],
  [{ against: "cc {} --spec spec.mlir" }, "spec.mlir"],
])("gives the job %j another id when %s changes", async (options, file) => {
  const { dir, path, write } = workspace({
    "m.mlir": "",
    "io/flags.txt": "--input=+y.npy\n--flagfile=io/flags.txt",
    "args.txt": "--spec=spec.mlir",
    [file]: "old",
  });
  const job = { name: "m", input: path("m.mlir"), cwd: dir, ...options };
  const idOf = async () => (await triageTaskOf(job, async () => ({ version: "", stamp: "" }), dir)).id;
  const before = await idOf();
  expect(await idOf()).toBe(before);
  write(file, "new");
  expect(await idOf()).not.toBe(before);
});
