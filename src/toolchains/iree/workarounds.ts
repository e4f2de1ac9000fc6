/** Chooses the flags of iree-compile that may work around a failure. */
import { flag } from "../../system/flags.ts";
import type { OptionHelp } from "../help.ts";
import type { Setting, Toolchain } from "../toolchain.ts";
import { otherTargetValues } from "./target-values.ts";
import { targetOf } from "./targets.ts";

/**
 * Matches flags that are not workarounds. A matching flag prints, dumps or measures, changes what the program or the
 * output is, or would only hide the failure.
 */
const NO_REMEDY =
  /dump|print|debug|trace|benchmark|instrument|annotate|list-|verbose|remark|test|sanitize|strip|elide|export|import|splat|output-format|execution-model|input-type|link-static|keep-linker|statistics|plugin|parameter|-c-module|memoiz|polyglot/;

const LIMIT = /limit|max|threshold/;
const LARGE = `${2 ** 30}`;
const SWITCHES_CHECK = /fail-on|verify|limit|check|allow|ignore|skip/;
const NARROWS = /demote|promote-(b?f|i)\d|fast-?math|index-bits|target|features/;

/** The flags of one backend, which do nothing for the others. */
const BACKEND_FLAGS: Readonly<Record<string, RegExp>> = {
  "llvm-cpu": /llvmcpu/,
  vmvx: /vmvx/,
  "vulkan-spirv": /vulkan|spirv|codegen-gpu/,
  "metal-spirv": /metal|spirv|codegen-gpu/,
  "webgpu-spirv": /webgpu|spirv|codegen-gpu/,
  cuda: /cuda|llvmgpu|codegen-gpu/,
  rocm: /rocm|hip|llvmgpu|codegen-gpu/,
  amdgpu: /rocm|hip|llvmgpu|codegen-gpu/,
};

/** Matches flags that change much of the later compilation, and so can help with a failure in any pass. */
const FAR_REACHING =
  /^iree-opt-(level|data-tiling|const-e\w+)|aggressive-fusion|input-demote|ukernels$|generalize/;
/**
 * The search for a workaround first tries this many flags that are closely related to the failure. Flags that change
 * much of the compilation, such as the optimization level, come next, and then other values for the target.
 */
const NEAREST = 5;

export const workaroundFlags: NonNullable<Toolchain["workarounds"]> = (flags, options, clues) => {
  const own = BACKEND_FLAGS[targetOf(flags) ?? ""];
  const isOfOtherBackend = (name: string): boolean =>
    !own?.test(name) && Object.values(BACKEND_FLAGS).some((pattern) => pattern.test(name));
  const usable = options.filter(
    ({ name }) => name.startsWith("iree-") && !NO_REMEDY.test(name) && !isOfOtherBackend(name),
  );
  const wanted = stemsOf(clues);
  // A word that few flags contain is a stronger clue than one that many contain, so it weighs more.
  const stems = usable.map(({ name, description }) => stemsOf(`${name} ${description}`));
  const rarity = new Map(
    [...wanted].map((stem) => [stem, 1 / stems.filter((each) => each.has(stem)).length]),
  );
  const weigh = (text: string): number =>
    [...stemsOf(text)].reduce((sum, stem) => sum + (rarity.get(stem) ?? 0), 0);
  const nearness = ({ name, description }: OptionHelp): number =>
    3 * weigh(name) + weigh(description) + (own?.test(name) ? 0.1 : 0);
  const ranked = usable.toSorted((a, b) => nearness(b) - nearness(a));
  const first = new Set([
    ...ranked.slice(0, NEAREST),
    ...ranked.filter(({ name }) => FAR_REACHING.test(name)),
  ]);
  const settings = (some: readonly OptionHelp[]): Setting[] =>
    some.flatMap((option) =>
      settingsOf(option).map((value) => ({
        flag: flag(option.name, value),
        silencesCheck: SWITCHES_CHECK.test(option.name),
        narrows: NARROWS.test(option.name),
      })),
    );
  return [
    ...settings([...first]),
    ...otherTargetValues(flags)
      .filter(({ name }) => options.some((option) => option.name === name))
      .map((other) => ({ flag: other, silencesCheck: false, narrows: true })),
    ...settings(ranked.filter((option) => !first.has(option))),
  ];
};

/** Returns the values to try for an option. The help does not give the default, so no value can be skipped. */
function settingsOf({ name, type, values }: OptionHelp): string[] {
  if (type === undefined) return ["false", "true"];
  if (type === "optimization level") return ["O0", "O2", "O3"];
  if (/int|long|size/.test(type)) return LIMIT.test(name) ? [LARGE, "0"] : [];
  return name.endsWith("ukernels") ? ["none", "all"] : values;
}

/** Returns the first four letters of each word, so that "linker" matches "link". */
const stemsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/(?<![a-z])[a-z]{4}/g));
