import { flag, wordsOf } from "../system/flags.ts";
import { isTargetFlag, withTarget } from "./iree/targets.ts";
import type { Toolchain } from "./toolchain.ts";
import { findOptTools, siblingOf } from "./tools.ts";

const WRITES_FILES =
  /dump.*-(to|file|dir|path)$|output-(path|file)$|tree-dir$|-reproducer$|(export|splat)-parameters?$|parameter-(export|splat)$|source-listing$|log-actions-to$/;

const NO_THREADS = flag("mlir-disable-threading");

/**
 * The toolchain for any tool that is called as `TOOL INPUT FLAGS -o OUTPUT`. The tool may be a wrapper around
 * iree-compile, so IREE's flags are recognised too.
 */
export const generic: Toolchain = {
  stageKind: "compile",
  argumentsFor: (flags, input, output) => [
    ...(input === undefined ? [] : [input]),
    ...wordsOf(flags),
    ...(output === undefined ? [] : ["-o", output]),
  ],
  writesFiles: ({ name, value }) => WRITES_FILES.test(name) && !!value && value !== "-",
  onlyReads: ({ name }) => /(import-parameters|parameter-import|-linker-path)$/.test(name),
  onlyReadsInput: true,
  isEssential: (each) =>
    isTargetFlag(each) || /^(compile-from|compile-mode|allow-unregistered-dialect)$/.test(each.name),
  async findPrinters(tool, lookup) {
    const family =
      /^[\w-]+(?=-(translate|runner))/.exec(tool.name)?.[0] ?? (tool.name === "firtool" ? "circt" : "iree");
    for (const name of [`${family}-opt`, "iree-opt", "mlir-opt"]) {
      const sibling = await siblingOf(tool, name);
      if (sibling) return [sibling];
    }
    return findOptTools(lookup);
  },
  withTarget,
  singleThreaded: NO_THREADS,
  printsPasses: [flag("mlir-print-ir-before-all"), NO_THREADS],
};
