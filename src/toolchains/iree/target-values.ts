/** Lists other GPUs, CPUs and CPU features that a command could name in place of its own. */

import { flag, valueOf, type Flag } from "../../system/flags.ts";
import { targetOf } from "./targets.ts";

const NVIDIA = ["sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_120"];
const AMD = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1200", "gfx1201"];
const GPUS: Readonly<Record<string, readonly string[]>> = {
  "iree-cuda-target": NVIDIA,
  "iree-rocm-target": AMD,
  "iree-hip-target": AMD,
  "iree-vulkan-target": ["rdna3", "ampere", "valhall4", "adreno"],
};
const MAX_GPUS = 4;

const CPU = "iree-llvmcpu-target-cpu";
const FEATURES = "iree-llvmcpu-target-cpu-features";

export function otherTargetValues(flags: readonly Flag[]): Flag[] {
  const target = targetOf(flags);
  const gpus = Object.entries(GPUS).flatMap(([name, known]) => {
    const own =
      valueOf(flags, name) ?? (target === "vulkan-spirv" && name.includes("vulkan") ? "" : undefined);
    return own === undefined ? [] : nearest(own, known).map((value) => flag(name, value));
  });
  const all = target === "llvm-cpu" ? [...withSigns(flags), ...otherCpus(flags)] : gpus;
  return all.filter(({ name, value }) => valueOf(flags, name) !== value);
}

/** Older GPUs come before newer ones, because code for an older GPU is likelier to run on the one that was named. */
function nearest(own: string, known: readonly string[]): string[] {
  const numberOf = (name: string): number =>
    Number(
      /\d\w*/
        .exec(name)?.[0]
        .replace(/^(9\d)a$/, "$19")
        .match(/\d+/),
    );
  const distance = (name: string): number => {
    const difference = numberOf(name) - numberOf(own);
    return (difference > 0 ? 1000 : 0) + Math.abs(difference);
  };
  return known
    .filter((name) => name !== own)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_GPUS);
}

/** LLVM needs a plus or a minus before each CPU feature, which is easy to forget. */
function withSigns(flags: readonly Flag[]): Flag[] {
  const own = valueOf(flags, FEATURES);
  return own && own !== "host" ? [flag(FEATURES, own.replace(/(?<=^|,)(?=\w)/g, "+"))] : [];
}

function otherCpus(flags: readonly Flag[]): Flag[] {
  const triple =
    valueOf(flags, "iree-llvmcpu-target-triple") ?? (process.arch === "x64" ? "x86_64" : "aarch64");
  const adding = (features: string): Flag => {
    const own = valueOf(flags, FEATURES);
    return flag(FEATURES, own && own !== "host" ? `${own},${features}` : features);
  };
  if (triple.startsWith("riscv")) return ["+m,+f", "+m,+a,+f,+d,+c"].map(adding);
  if (triple.startsWith("x86_64")) return ["x86-64-v3", "x86-64-v4", "generic"].map((cpu) => flag(CPU, cpu));
  return /^(aarch64|arm64)/.test(triple) ? [adding("+fullfp16,+bf16"), flag(CPU, "generic")] : [];
}
