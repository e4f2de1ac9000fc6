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

it("gives a job the same id whatever the order of its options", async () => {
  const { dir, path } = workspace({ "m.mlir": "" });
  const idOf = async (options) =>
    (
      await triageTaskOf(
        { name: "m", input: path("m.mlir"), cwd: dir, ...options },
        async () => ({ version: "", stamp: "" }),
        dir,
      )
    ).id;
  const id = await idOf({ rtol: 1, targets: ["a", "b"] });
  expect(await idOf({ targets: ["a", "b"], rtol: 1 })).toBe(id);
  expect(await idOf({ targets: ["b", "a"], rtol: 1 })).not.toBe(id);
});
