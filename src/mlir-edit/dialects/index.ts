import { conventions } from "./conventions.ts";
import type { Dialect } from "./dialect.ts";
import { iree } from "./iree.ts";
import { linalg } from "./linalg.ts";
import { scf } from "./scf.ts";
import { stablehlo } from "./stablehlo.ts";
import { torch } from "./torch.ts";
import { upstream } from "./upstream.ts";

/** What they say adds up. Where only one answer can be used, as for `tensorConstant`, the first wins. */
export const DIALECTS: readonly Dialect[] = [conventions, upstream, scf, linalg, torch, stablehlo, iree];

/** One pattern that matches what any dialect's does. */
export const anyDialect = (pick: (dialect: Dialect) => RegExp | undefined, flags?: string): RegExp =>
  new RegExp(DIALECTS.flatMap((dialect) => pick(dialect)?.source ?? []).join("|"), flags);
