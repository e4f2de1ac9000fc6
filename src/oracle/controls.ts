import { graphOf } from "../mlir-edit/ir/graph.ts";
import { hasTrait } from "../mlir-edit/ir/traits.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import { flag, valueOf, withoutFlags } from "../system/flags.ts";
import { DEFAULT_TARGETS, deviceFor, targetOf, withTarget } from "../toolchains/iree/targets.ts";
import { isIreeCompile } from "../toolchains/tools.ts";
import type { Setup } from "./runner.ts";

export function onDevice(setup: Setup, device: string): Setup {
  const { runner } = setup;
  return runner
    ? {
        ...setup,
        runner: { ...runner, flags: [flag("device", device), ...withoutFlags(runner.flags, "device")] },
      }
    : setup;
}

export const onTarget = (setup: Setup, target: string): Setup =>
  onDevice({ ...setup, flags: withTarget(setup.flags, target) }, deviceFor(target));

/** The same tools on the other targets, the quickest first. A snapshot is tied to its target. */
export function otherTargets(setup: Setup): Setup[] {
  const { tool, flags } = setup;
  if (
    !isIreeCompile(tool) ||
    valueOf(flags, "compile-from") !== undefined ||
    valueOf(flags, "compile-mode") !== undefined
  )
    return [];
  const others = [...new Set(["vmvx", ...DEFAULT_TARGETS])].filter((target) => target !== targetOf(flags));
  return others.map((target) => onTarget(setup, target));
}

/** The setups that may handle a program on which `setup` fails. */
export function controlsFor(setup: Setup): Setup[] {
  const isThreaded =
    setup.runner && /^local-task/.test(valueOf(setup.runner.flags, "device") ?? "local-task");
  return [...(isThreaded ? [onDevice(setup, "local-sync")] : []), ...otherTargets(setup)];
}

/** Whether a verifier checks the shapes and attributes of all its ops. */
export const isFullyVerified = (subject: Module): boolean =>
  !isText(subject) && !graphOf(subject).ops.some((op) => hasTrait(op, "unverified"));
