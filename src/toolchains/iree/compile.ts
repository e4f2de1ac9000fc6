import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { flag, valueOf, withoutFlags, type Flag } from "../../system/flags.ts";
import { generic } from "../generic.ts";
import type { PhaseFacts, Toolchain } from "../toolchain.ts";
import { llvmDump } from "./llvm-dump.ts";
import { otherTargetValues } from "./target-values.ts";
import { DEFAULT_TARGETS, onOtherGpus, targetOf } from "./targets.ts";
import { workaroundFlags } from "./workarounds.ts";

/** The phases that `--compile-to` and `--compile-from` accept, in the order in which they run. */
const PHASES = [
  "input",
  "abi",
  "preprocessing",
  "global-optimization",
  "dispatch-creation",
  "flow",
  "stream",
  "executable-sources",
  "executable-configurations",
  "executable-targets",
  "hal",
  "vm",
  "end",
] as const;

type Phase = (typeof PHASES)[number];

const stopAfter = (phase: Phase): Flag => flag("compile-to", phase);

const usesHostCpu = (flags: readonly Flag[]): boolean => flags.some(({ value }) => value === "host");

/**
 * Finds the failing phase from a dump, in which the compiler writes a file after each phase that it completes. The
 * files also say which CPU `host` stands for.
 */
async function readPhaseDump(folder: string, flags: readonly Flag[]): Promise<PhaseFacts> {
  const names = await readdir(folder);
  const files = PHASES.map((phase) => names.find((name) => name.endsWith(`.${phase}.mlir`)));
  const resumedAfter = PHASES.findIndex((phase) => phase === valueOf(flags, "compile-from"));
  const lastDone = Math.max(files.findLastIndex(Boolean), resumedAfter);
  const phase = valueOf(flags, "compile-mode") === undefined ? PHASES[lastDone + 1] : undefined;
  if (!usesHostCpu(flags)) return { phase };

  const last = files.findLast(Boolean);
  const text = last === undefined ? "" : await readFile(join(folder, last), "latin1");
  const [, cpu, features] = /cpu = "([^"]*)", cpu_features = "([^"]*)"/.exec(text) ?? [];
  return { phase, host: { cpu, features } };
}

const TRIVIAL_KERNEL = `func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %sum = arith.addf %a, %b : tensor<8xf32>
  %product = arith.mulf %sum, %b : tensor<8xf32>
  return %product : tensor<8xf32>
}
`;

const EXPORTED_NAME = /(?<=hal\.executable\.export (?:public )?@"?)[\w$.]+/g;

const ONE_EXECUTABLE = flag("compile-mode", "hal-executable");

const hasAny = (flags: readonly Flag[], ...names: string[]): boolean =>
  flags.some(({ name }) => names.includes(name));

export const ireeCompile: Toolchain = {
  ...generic,
  argumentsFor: (flags, input = "-", output) => generic.argumentsFor(flags, input, output),
  verifiesInput: true,
  targetOf,
  relatedTargets: onOtherGpus,
  workarounds: workaroundFlags,
  otherTargetValues,
  trivialKernel: (flags) => (hasAny(flags, "compile-from", "compile-mode") ? undefined : TRIVIAL_KERNEL),
  assumesGpu: (flags) => hasAny(flags, "iree-vulkan-target"),
  otherTargets(flags) {
    // A partly compiled program already names its target, so it cannot be compiled for another.
    if (hasAny(flags, "compile-from", "compile-mode")) return [];
    return [...new Set(["vmvx", ...DEFAULT_TARGETS])].filter((target) => target !== targetOf(flags));
  },
  stopPhases(flags, { op, inCodegen, inTranslation, afterCodegen }) {
    if (hasAny(flags, "compile-to", "compile-mode")) return [[]];
    if (inTranslation) return [[stopAfter("executable-targets")]];
    if (inCodegen || afterCodegen || op?.startsWith("vm.")) return [[]];
    // To save time, a test stops compiling after the first of these phases that shows the failure. Each comes just
    // before a costly phase. More stopping points would miss a failure that an edit moves a pass or two later.
    return [[stopAfter("input")], [stopAfter("stream")], [stopAfter("executable-targets")], []];
  },
  beforeCodegen: (flags) =>
    hasAny(flags, "compile-to", "compile-from", "compile-mode") ? [] : [stopAfter("stream")],
  phaseDump: {
    flags: (folder) => [flag("dump-compilation-phases-to", folder)],
    usesHost: usesHostCpu,
    read: readPhaseDump,
  },
  dispatchDump: {
    // The compiler dumps the executables' sources only at the start of the phase after `executable-sources`, so the
    // compile must run through that next phase.
    flags: (folder) => [
      flag("iree-hal-dump-executable-sources-to", folder),
      stopAfter("executable-configurations"),
    ],
    flagsForOne: (flags) =>
      hasAny(flags, ONE_EXECUTABLE.name)
        ? undefined
        : [...withoutFlags(flags, "compile-from", "compile-to"), ONE_EXECUTABLE],
    async namesIn(folder) {
      const texts = (await readdir(folder)).map((name) => readFile(join(folder, name), "latin1"));
      const names = (await Promise.all(texts)).flatMap((text) => text.match(EXPORTED_NAME) ?? []);
      return names.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    },
  },
  llvmDump,
};
