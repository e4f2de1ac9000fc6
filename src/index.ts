export type { ShrinkEvent } from "./events.ts";
export type { ShrinkOptions } from "./options.ts";
export type { FailureKind } from "./oracle/kinds/index.ts";
export type { FailureSummary, Patch, Summary } from "./result/summary.ts";
export { shrink, type ShrinkResult } from "./library.ts";
export { NothingFailsError, UsageError } from "./system/errors.ts";
