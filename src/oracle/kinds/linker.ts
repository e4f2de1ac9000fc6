import type { KindRules } from "./kind.ts";

/** The linker rejects the generated code, mostly for a missing symbol. */
export const linker: KindRules = {
  detect: ({ linkErrors }) => linkErrors,
  occursWithOthers: true,
  // Missing symbols are reported in any order.
  keysOf: ({ key, symbols = [] }) => [key, ...symbols.map((symbol) => `undefined symbol: ${symbol}`)],
  grouping: "key",
  topic: ({ message }) => `link ${/symbol: (\S+)/.exec(message)?.[1] ?? ""}`,
};
