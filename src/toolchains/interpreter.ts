import { wordsOf } from "../system/flags.ts";
import { generic } from "./generic.ts";
import type { Toolchain } from "./toolchain.ts";

export const INTERPRETER = /^(python[\d.]*|(ba|da|z)?sh|node|perl|ruby)$/;

/**
 * A wrapper that is started through its interpreter, as in `python3 compile.py model.mlir`. The wrapper's name must
 * come before the input, or the interpreter would run the model as a script.
 */
export const interpreter: Pick<Toolchain, "argumentsFor" | "isEssential"> = {
  argumentsFor(flags, input, output) {
    const end = flags.findIndex(({ value }) => value !== undefined) + 1;
    return [...wordsOf(flags.slice(0, end)), ...generic.argumentsFor(flags.slice(end), input, output)];
  },
  isEssential: (each) => each.name.length <= 1 || !!generic.isEssential?.(each),
};
