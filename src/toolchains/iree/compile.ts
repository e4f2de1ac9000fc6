import { flag, withoutFlags, type Flag } from "../../system/flags.ts";
import { generic } from "../generic.ts";
import type { Toolchain } from "../toolchain.ts";
import { readPhaseDump, stopAfter } from "./phases.ts";
import { DEFAULT_TARGETS, targetOf } from "./targets.ts";

const ONE_EXECUTABLE = flag("compile-mode", "hal-executable");

const hasAny = (flags: readonly Flag[], ...names: string[]): boolean =>
  flags.some(({ name }) => names.includes(name));

export const ireeCompile: Toolchain = {
  ...generic,
  targetOf,
  otherTargets(flags) {
    // A program that is partly compiled already names its target.
    if (hasAny(flags, "compile-from", "compile-mode")) return [];
    return [...new Set(["vmvx", ...DEFAULT_TARGETS])].filter((target) => target !== targetOf(flags));
  },
  stopPhases(flags, { inCodegen, inTranslation }) {
    if (hasAny(flags, "compile-to", "compile-mode")) return [[]];
    if (inTranslation) return [[stopAfter("executable-targets")]];
    if (inCodegen) return [[]];
    // Each comes before a costly phase. A finer choice would miss a failure that moves by a pass or two.
    return [[stopAfter("input")], [stopAfter("stream")], [stopAfter("executable-targets")], []];
  },
  phaseDump: { flags: (folder) => [flag("dump-compilation-phases-to", folder)], read: readPhaseDump },
  dispatchDump: {
    // Sources are dumped at the start of the phase after `executable-sources`.
    flags: (folder) => [
      flag("iree-hal-dump-executable-sources-to", folder),
      stopAfter("executable-configurations"),
    ],
    flagsForOne: (flags) =>
      hasAny(flags, ONE_EXECUTABLE.name)
        ? undefined
        : [...withoutFlags(flags, "compile-from", "compile-to"), ONE_EXECUTABLE],
  },
};
