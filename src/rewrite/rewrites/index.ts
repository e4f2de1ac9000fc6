import type { Rewrite } from "../rewrite.ts";
import { barrier } from "./barrier.ts";
import { constantShape } from "./constant-shape.ts";
import { fold } from "./fold.ts";
import { definitions, identities } from "./framework.ts";
import { mathIdentities } from "./math.ts";
import { narrower, wider } from "./precision.ts";

/** All rewrites, the least invasive first. They are tried in this order. */
export const REWRITES: readonly Rewrite[] = [
  constantShape,
  definitions,
  identities,
  mathIdentities,
  barrier,
  fold,
  wider,
  narrower,
];
