import { flag, valuesOf, withFlags, withoutFlags, type Flag } from "../../system/flags.ts";
import type { OptionHelp } from "../help.ts";

export const DEFAULT_TARGETS: readonly string[] = ["llvm-cpu", "vmvx", "vulkan-spirv"];

const BACKENDS = "iree-hal-target-backends";
const DEVICE = "iree-hal-target-device";
const LOCAL_BACKENDS = "iree-hal-local-target-device-backends";
const TARGET_FLAGS = [BACKENDS, DEVICE, LOCAL_BACKENDS, "iree-hal-local-host-device-backends"];

const DEVICE_OF_BACKEND: Readonly<Record<string, string>> = {
  "vulkan-spirv": "vulkan",
  "metal-spirv": "metal",
  "webgpu-spirv": "webgpu",
  rocm: "hip",
  cuda: "cuda",
  amdgpu: "amdgpu",
};

export const isTargetFlag = ({ name }: Flag): boolean => TARGET_FLAGS.includes(name);

/** The backend that the flags ask for, in any of their spellings. */
export function targetOf(flags: readonly Flag[]): string | undefined {
  const backends = [BACKENDS, LOCAL_BACKENDS].flatMap((name) => valuesOf(flags, name));
  const devices = valuesOf(flags, DEVICE).flatMap(devicesIn);
  const implied = devices
    .filter((device) => device !== "local" || backends.length === 0)
    .map(
      (device) =>
        Object.keys(DEVICE_OF_BACKEND).find((backend) => DEVICE_OF_BACKEND[backend] === device) ?? device,
    );
  return [...new Set([...backends.flatMap((list) => list.split(",")), ...implied])].join(",") || undefined;
}

/** Returns the kinds of device in a value such as `a=hip[0],local` or `#hal.device.target<"hip", ...>`. */
function devicesIn(value: string): string[] {
  const inAttributes = [...value.matchAll(/#hal\.device\.\w+<"([\w-]+)"/g)].map(([, device = ""]) => device);
  return inAttributes.length > 0
    ? inAttributes
    : value.split(",").map((each) => each.replace(/^\w+=|\[.*/g, ""));
}

/** Replaces the target in the flags. `--iree-hal-target-backends` is used because it works in every release.
 * The device `amdgpu` shares its backend with `hip`, so only the device's own flag can choose it. */
export const withTarget = (flags: readonly Flag[], target: string): Flag[] => [
  flag(target === "amdgpu" ? DEVICE : BACKENDS, target),
  ...withoutFlags(flags, ...TARGET_FLAGS),
];

/** The `--device` that runs modules for this backend. */
export const deviceFor = (target: string | undefined): string =>
  DEVICE_OF_BACKEND[target ?? ""] ?? "local-task";

/** The flags that select one common GPU of each vendor. AMD has two, because its flag was renamed between releases. */
const GPUS: Readonly<Record<string, readonly Flag[]>> = {
  cuda: [flag("iree-cuda-target", "sm_80")],
  rocm: [flag("iree-rocm-target", "gfx942"), flag("iree-hip-target", "gfx942")],
};

/** If the flags target a GPU, returns a variant of them for each other GPU in `GPUS` that the compiler supports. */
export function onOtherGpus(flags: readonly Flag[], options: readonly OptionHelp[]): Flag[][] {
  const own = targetOf(flags) ?? "";
  const isKnown = ({ name }: Flag): boolean => options.some((option) => option.name === name);
  return Object.entries(own in DEVICE_OF_BACKEND ? GPUS : {})
    .filter(([target, chips]) => target !== own.replace("amdgpu", "rocm") && chips.some(isKnown))
    .map(([target, chips]) => withFlags(withTarget(flags, target), chips.filter(isKnown).slice(0, 1)));
}
