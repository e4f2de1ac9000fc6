import type { Program } from "../mlir-edit/ir/ir.ts";
import type { Printer } from "../oracle/printer.ts";
import type { OfferedRewrite } from "../result/summary.ts";
import { describeCure, diffOfPrograms } from "./describe.ts";
import type { Cure } from "./search.ts";

/** Returns the record of a cure that is shown to the user, and is not applied to their model. */
export const offerOf = async (cure: Cure, original: Program, printer?: Printer): Promise<OfferedRewrite> => ({
  how: describeCure(cure),
  diff: await diffOfPrograms(printer, original, cure.program),
  valuesChecked: cure.checkedAgainst !== undefined,
  narrows: cure.steps[0]?.narrows,
});
