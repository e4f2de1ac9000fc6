import { expect, it } from "vitest";
import { parseFlags } from "../../src/system/flags.ts";
import { deviceFor, targetOf } from "../../src/toolchains/iree/targets.ts";

it.each([
  [["hip[0]", "hip[1]"], "rocm", "hip"],
  [["a=cuda[0],b=cuda[1]"], "cuda", "cuda"],
  [['#hal.device.target<"vulkan", {ordinal = 0 : index}>'], "vulkan-spirv", "vulkan"],
  [["amdgpu"], "amdgpu", "amdgpu"],
])("names the target of the devices %j", (devices, target, device) => {
  const found = targetOf(parseFlags(devices.map((each) => `--iree-hal-target-device=${each}`)));
  expect([found, deviceFor(found)]).toEqual([target, device]);
});
