import { flag, withoutFlags } from "../system/flags.ts";
import type { Runner, RunOptions, Setup } from "./runner.ts";
import type { Source } from "./source.ts";

const TRACING = [flag("mlir-print-ir-before-all"), flag("mlir-disable-threading")];

/** The program is printed once for each of hundreds of passes. */
const MAX_BYTES = 100_000;

export const canTrace = ({ bytes }: Source): boolean => bytes <= MAX_BYTES;

/** The pass in which the compiler crashes: the last that it announces. This needs no symbols and no crash recovery. */
export async function failingPass(
  lab: Runner,
  setup: Setup,
  source: Source,
  conditions: RunOptions,
): Promise<string | undefined> {
  const flags = [...withoutFlags(setup.flags, ...TRACING.map(({ name }) => name)), ...TRACING];
  const { failures } = await lab.attempt({ ...setup, flags }, source, conditions);
  return failures.find(({ kind }) => kind === "crash")?.pass;
}
