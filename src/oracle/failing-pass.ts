import { flag, withoutFlags } from "../system/flags.ts";
import type { Conditions, Lab, Setup } from "./lab.ts";
import type { Source } from "./source.ts";

const REPRODUCER = "mlir-pass-pipeline-crash-reproducer";

/** The pass in which the compiler crashes. MLIR names it when it is asked for a crash reproducer. */
export async function failingPass(
  lab: Lab,
  setup: Setup,
  source: Source,
  conditions: Conditions,
): Promise<string | undefined> {
  const flags = [...withoutFlags(setup.flags, REPRODUCER), flag(REPRODUCER, "crash.mlir")];
  const { failures } = await lab.attempt({ ...setup, flags }, source, conditions);
  return failures.find(({ pass }) => pass !== undefined)?.pass;
}
