import { crash } from "./crash.ts";
import { diagnostic } from "./diagnostic.ts";
import { hang } from "./hang.ts";
import type { KindRules } from "./kind.ts";
import { linker } from "./linker.ts";
import { memory } from "./memory.ts";
import { miscompile } from "./miscompile.ts";
import { numerics } from "./numerics.ts";
import { runtimeError } from "./runtime-error.ts";
import { runtimeHang } from "./runtime-hang.ts";
import { script } from "./script.ts";
import { slowdown } from "./slowdown.ts";

/**
 * The kinds of failure, in the order in which their `detect` is called. The first kind that finds a failure ends the
 * search, unless it has `occursWithOthers`.
 */
const TABLE = {
  hang,
  "runtime-hang": runtimeHang,
  memory,
  script,
  numerics,
  miscompile,
  slowdown,
  crash,
  linker,
  // The last two kinds accept any failure that is left, so a new kind must go above them.
  "runtime-error": runtimeError,
  diagnostic,
};

export type FailureKind = keyof typeof TABLE;

export const KINDS: Readonly<Record<FailureKind, KindRules>> = TABLE;

/**
 * Returns the rules of a failure's kind. An unknown kind gets default rules, because a summary from a later release may
 * name a kind that this release lacks.
 */
export const rulesOf = ({ kind }: { readonly kind: FailureKind }): KindRules =>
  KINDS[kind] ?? { grouping: "reproducer" };
