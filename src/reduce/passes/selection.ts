import type { Pass } from "../search/pass.ts";
import type { Schedule } from "../search/schedule.ts";

/** The values of `--keep`, `--only` and `--skip`. */
export interface PassSelection {
  readonly keep?: readonly (keyof typeof SKIPPED_TO_KEEP)[];
  readonly only?: readonly string[];
  readonly skip?: readonly string[];
}

const SKIPPED_TO_KEEP = { shapes: ["shapes"], flags: ["flags", "pipeline", "advance"], names: ["names"] };

export function selectPasses<P>(
  { structure, polish }: Schedule<P>,
  { keep = [], only, skip = [] }: PassSelection,
): Schedule<P> {
  const skipped = [...skip, ...keep.flatMap((name) => SKIPPED_TO_KEEP[name])];
  const isAsked = (name: string): boolean => only?.includes(name) ?? true;
  const isSelected = ({ name, variantOf = [name] }: Pass<P>): boolean =>
    (isAsked(name) || variantOf.every(isAsked)) &&
    ![name, ...variantOf].some((each) => skipped.includes(each));
  return { structure: structure.filter(isSelected), polish: polish.filter(isSelected) };
}
