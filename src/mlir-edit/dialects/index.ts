import { conventions } from "./conventions.ts";
import type { Dialect } from "./dialect.ts";
import { iree } from "./iree.ts";
import { linalg } from "./linalg.ts";
import { scf } from "./scf.ts";
import { stablehlo } from "./stablehlo.ts";
import { torch } from "./torch.ts";
import { upstream } from "./upstream.ts";

/**
 * The entries of all dialects are combined. Where only one answer can be used, as for `tensorConstant`, the first
 * dialect that answers wins.
 */
export const DIALECTS: readonly Dialect[] = [conventions, upstream, scf, linalg, torch, stablehlo, iree];

/** Joins the pattern that `pick` selects from each dialect into one pattern that matches any of them. */
export const anyDialect = (pick: (dialect: Dialect) => RegExp | undefined, flags?: string): RegExp =>
  new RegExp(DIALECTS.flatMap((dialect) => pick(dialect)?.source ?? []).join("|"), flags);
