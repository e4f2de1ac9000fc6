import type { KindRules } from "./kind.ts";

/** The linker rejects the generated code, mostly for a missing symbol. */
export const linker: KindRules = {
  detect: ({ linkErrors }) => linkErrors,
  occursWithOthers: true,
  // A linker lists missing symbols in no fixed order. A link failure therefore matches on any of its missing symbols,
  // and not only on the first.
  keysOf: ({ key, symbols = [] }) => [key, ...symbols.map((symbol) => `undefined symbol: ${symbol}`)],
  grouping: "key",
  topic: ({ message }) => `link ${/symbol: (\S+)/.exec(message)?.[1] ?? ""}`,
};
