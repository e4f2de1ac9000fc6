import { generic } from "./generic.ts";
import { optionsOf } from "./help.ts";
import type { Toolchain } from "./toolchain.ts";

/**
 * The toolchain of `mlir-opt`, `iree-opt` and similar tools, which run the passes that their flags name and print the
 * program.
 */
export const opt: Toolchain = {
  ...generic,
  findPrinters: (tool) => Promise.resolve([tool]),
  listPasses: async (tool, lookup) =>
    new Set((await optionsOf(tool, lookup)).flatMap(({ name, isPass }) => (isPass ? name : []))),
};
