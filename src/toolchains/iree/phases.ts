import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { flag, valueOf, type Flag } from "../../system/flags.ts";
import type { PhaseFacts } from "../toolchain.ts";

/** What `--compile-to` and `--compile-from` take, in order. */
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

export const stopAfter = (phase: Phase): Flag => flag("compile-to", phase);

export const usesHostCpu = (flags: readonly Flag[]): boolean => flags.some(({ value }) => value === "host");

/** The compiler writes a file after each phase that it completes. The files also say what `host` stands for. */
export async function readPhaseDump(folder: string, flags: readonly Flag[]): Promise<PhaseFacts> {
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
