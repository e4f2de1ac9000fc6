import type { Schedule } from "../schedule.ts";
import { unusedArguments } from "./arguments.ts";
import { forward } from "./forward.ts";
import { ops, support } from "./ops.ts";
import { results } from "./results.ts";
import { sample } from "./sample.ts";
import { slice } from "./slice.ts";
import { weights } from "./weights.ts";

/** Every pass, in running order: the bold and cheap before the thorough. */
export const PASSES: Schedule = {
  structure: [slice, sample, results, ops, weights, forward, support, unusedArguments],
  polish: [],
};
