import { expect, it } from "vitest";
import { controlsFor, targetIn } from "../../src/toolchains/pipeline.ts";
import { commandLines } from "../../src/toolchains/shell-text.ts";
import { pipelineOf } from "../support/pipelines.ts";

const linesOf = (pipeline) => commandLines(pipeline, "in.mlir", "x");

it("writes each stage as a command that reads what the one before it wrote", () => {
  const [compile, run] = pipelineOf("iree-compile --a=1", "iree-run-module --function=f --device=vulkan");
  expect(linesOf([{ ...compile, tool: { ...compile.tool, env: { A: "b c" } } }, run])).toEqual([
    "env A='b c' iree-compile in.mlir --a=1 -o x.vmfb",
    "iree-run-module --device=vulkan --module=x.vmfb --function=f",
  ]);
});

it("joins the stages that compile with pipes", () => {
  expect(linesOf(pipelineOf("mlir-opt --cse", "iree-compile --a=1"))).toEqual([
    "mlir-opt in.mlir --cse | iree-compile - --a=1 -o /dev/null",
  ]);
});

it("has as controls the same target without threads, then the other targets on their own devices", () => {
  const controls = controlsFor(
    pipelineOf("iree-compile --iree-hal-target-backends=llvm-cpu", "iree-run-module"),
  );
  expect(controls.map((pipeline) => `${targetIn(pipeline)} ${pipeline[1].flags[0].value}`)).toEqual([
    "llvm-cpu local-sync",
    "vmvx local-task",
    "vulkan-spirv vulkan",
  ]);
});

it.each(["iree-compile --compile-from=flow", "mlir-opt-22 --cse", "my-compiler"])(
  "has no control for %s",
  (command) => {
    expect(controlsFor(pipelineOf(command))).toEqual([]);
  },
);
