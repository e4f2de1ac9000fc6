import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { flag, valueOf } from "../../system/flags.ts";
import type { Toolchain } from "../toolchain.ts";

const OPTIMIZED = /\.optimized\.ll$/;

/** For each executable, iree-compile dumps the optimized IR, and then the object file once the back end has made it. */
export const llvmDump: NonNullable<Toolchain["llvmDump"]> = {
  phase: "hal",
  // Without threads, no other executable is still in the back end when the compiler dies.
  flags: (folder) => [
    flag("iree-hal-dump-executable-intermediates-to", folder),
    flag("mlir-disable-threading"),
  ],
  async unfinishedIn(folder) {
    const names = await readdir(folder);
    const isFinished = (name: string): boolean =>
      [".o", ".obj", ".ptx", ".hsaco"].some((ending) => names.includes(name.replace(OPTIMIZED, ending)));
    return names
      .filter((name) => OPTIMIZED.test(name) && !isFinished(name))
      .map((name) => join(folder, name));
  },
  llcFlags(flags, host) {
    const chosen = (name: string, ofHost?: string): string | undefined =>
      valueOf(flags, name) === "host" ? ofHost : valueOf(flags, name);
    const values = {
      mcpu:
        chosen("iree-llvmcpu-target-cpu", host?.cpu) ??
        ["hip", "rocm", "cuda"].map((gpu) => valueOf(flags, `iree-${gpu}-target`)).find(Boolean),
      mattr: chosen("iree-llvmcpu-target-cpu-features", host?.features),
      "target-abi": valueOf(flags, "iree-llvmcpu-target-abi"),
    };
    return [
      flag("O", "3"),
      flag("relocation-model", "pic"),
      ...Object.entries(values).flatMap(([name, value]) =>
        value && value !== "generic" ? flag(name, value) : [],
      ),
    ];
  },
};
