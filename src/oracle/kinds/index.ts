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

/** They are asked to `detect` in this order, and the first to find something decides. */
const TABLE = {
  hang,
  "runtime-hang": runtimeHang,
  memory,
  script,
  numerics,
  miscompile,
  crash,
  linker,
  // These two take any failure that is left, so a new kind goes above them.
  "runtime-error": runtimeError,
  diagnostic,
};

export type FailureKind = keyof typeof TABLE;

export const KINDS: Readonly<Record<FailureKind, KindRules>> = TABLE;

/** A summary from a later release may name a kind that this one lacks. */
export const rulesOf = ({ kind }: { readonly kind: FailureKind }): KindRules =>
  KINDS[kind] ?? { grouping: "reproducer" };
