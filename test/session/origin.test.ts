import { expect, it } from "vitest";
import { saveOrigin } from "../../src/session/origin.ts";
import { inSession } from "../support/session.ts";

it.each([
  [{ command: ["KEY=a b", "bin/iree-compile", "model.mlir"] }, "bin/iree-compile model.mlir"],
  [{ command: ["env -u X KEY='a | b' cc model.mlir | KEY=c cc > out"] }, "cc model.mlir | cc > out"],
  [{ against: "KEY=a cc {} --pass-pipeline=builtin.module(cse)" }, "--pass-pipeline=builtin.module(cse)"],
])("stores %j without its variables", (options, kept) =>
  inSession("", async ({ job, session, read }) => {
    await saveOrigin(session.folder, job, options);
    const stored = read("out/.mlir-shrink/job.json");
    expect([stored.includes(kept), stored.includes("KEY")]).toEqual([true, false]);
  }),
);
