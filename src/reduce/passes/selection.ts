/** Which passes `--only`, `--skip` and `--keep` leave. */
import type { ShrinkOptions } from "../../options.ts";
import { UsageError } from "../../system/errors.ts";
import type { Pass } from "../search/pass.ts";
import type { Schedule } from "../search/schedule.ts";
import { ALL_PASSES } from "./index.ts";

const KEPT_BY: Readonly<Record<string, readonly string[]>> = {
  shapes: ["shapes"],
  flags: ["flags", "pipeline", "advance"],
  names: ["names"],
};

export function refuseUnknownPasses({ keep = [], only = [], skip = [] }: ShrinkOptions): void {
  const unknown = [...only, ...skip].find((name) => !ALL_PASSES.some((pass) => pass.name === name));
  if (unknown !== undefined)
    throw new UsageError(`There is no pass named '${unknown}'. 'mlir-shrink passes' lists them.`);
  const unkeepable = keep.find((name) => !Object.hasOwn(KEPT_BY, name));
  if (unkeepable !== undefined)
    throw new UsageError(`--keep takes shapes, flags and names, not '${unkeepable}'.`);
}

export function chosenPasses<P>(
  { structure, polish }: Schedule<P>,
  { keep = [], only, skip = [] }: ShrinkOptions,
): Schedule<P> {
  const skipped = [...skip, ...keep.flatMap((name) => KEPT_BY[name] ?? [])];
  const isAsked = (name: string): boolean => only?.includes(name) ?? true;
  const isChosen = ({ name, variantOf = [name] }: Pass<P>): boolean =>
    (isAsked(name) || variantOf.every(isAsked)) &&
    ![name, ...variantOf].some((each) => skipped.includes(each));
  return { structure: structure.filter(isChosen), polish: polish.filter(isChosen) };
}
