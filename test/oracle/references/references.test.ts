import { expect, it } from "vitest";
import { referenceFor } from "../../../src/oracle/references/index.ts";
import { storedOutputs } from "../../../src/oracle/references/stored-outputs.ts";
import { wordsOf } from "../../../src/system/flags.ts";
import { tensorOf } from "../../../src/tensors/tensor.ts";
import { pipelineOf } from "../../support/pipelines.ts";
import { workspace } from "../../support/workspace.ts";

it.each([
  ["vulkan-spirv", ["--iree-hal-target-backends=vulkan-spirv --fast", "--device=vulkan"]],
  ["--iree-hal-target-backends=vmvx", ["--iree-hal-target-backends=vmvx", "--device=local-task"]],
])("makes the reference for --against %s", async (against, expected) => {
  const pipeline = pipelineOf("iree-compile --iree-hal-target-backends=llvm-cpu --fast", "iree-run-module");
  const { dir, path } = workspace({ runner: "#!/bin/sh\n" });
  const run = { program: path("runner"), flags: [], env: {} };
  const reference = await referenceFor(against, { pipeline, run, lookup: { cwd: dir } });
  expect(reference.pipeline.map(({ flags }) => wordsOf(flags).join(" "))).toEqual(expected);
});

it("keeps each stored output with its value when results are dropped", async () => {
  const [first, second] = [1, 2].map((value) => tensorOf([1], "i8", () => value));
  const reference = storedOutputs(
    new Map([
      [10, first],
      [11, second],
    ]),
  );
  expect(await reference.evaluate(undefined, undefined, { returned: [11, 12] })).toMatchObject({
    outputs: [second, undefined],
  });
});
