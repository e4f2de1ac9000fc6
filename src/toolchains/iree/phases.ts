import { flag, type Flag } from "../../system/flags.ts";

/** What `--compile-to` and `--compile-from` take, in order. */
export const PHASES = [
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

export type Phase = (typeof PHASES)[number];

export const stopAfter = (phase: Phase): Flag => flag("compile-to", phase);
