/** Real slowdowns and slow compiles. An input is a file in this folder, a published model, or that of a case of the corpus. */
import type { Case } from "../cases.ts";

export interface SlowCase extends Pick<Case, "release" | "compile" | "timeout"> {
  title: string;
  input: string | Pick<Case, "name" | "model" | "torchModel">;
  /** The value of `--against`. A case without one is a slow compile. */
  against?: string;
}

const CPU = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=x86-64-v3"];

const MINILM = {
  name: "minilm-128-tokens",
  model: {
    repo: "Xenova/all-MiniLM-L6-v2",
    file: "onnx/model.onnx",
    opset: 17,
    dims: { batch_size: 1, sequence_length: 128 },
  },
};

export const SLOW_CASES: SlowCase[] = [
  { title: "minilm-releases", input: MINILM, release: "20241104.1068", compile: CPU, against: "3.14.0" },
  { title: "top-p", input: "top-p.mlir", release: "3.5.0", compile: CPU, against: "3.14.0" },
  {
    title: "attention",
    input: "attention.mlir",
    release: "3.14.0",
    compile: CPU,
    against: [...CPU, "--iree-opt-level=O3"].join(" "),
  },
  { title: "vocoder", input: "vocoder.mlir", release: "3.14.0", compile: CPU, against: "torch" },
  {
    title: "residual-block",
    input: "residual-block.mlir",
    release: "3.14.0",
    compile: CPU,
    against: "torch",
  },
  {
    title: "whole-reduction",
    input: { name: "reduction-hang" },
    release: "3.14.0",
    compile: ["--iree-hal-target-backends=vulkan-spirv", "--iree-vulkan-target=rdna3"],
    timeout: 3,
  },
  // This is the kind of model that https://github.com/iree-org/iree/issues/24936 reports.
  {
    title: "detection-head",
    input: "detection-head.mlir",
    release: "3.11.0",
    compile: ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=valhall3"],
    timeout: 3,
  },
  { title: "spectrum", input: "spectrum.mlir", release: "3.14.0", compile: CPU, timeout: 3 },
];
