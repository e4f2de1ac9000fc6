import { DISPATCH_NAME } from "../../toolchains/iree/messages.ts";

/** From here on, a message is printed IR. */
const PRINTED_OP = /(?::\s*)?(?:%\S+ = )?"[\w.]+"\(.*/s;
const PRINTED_ATTRIBUTE = /,? see attribute:.*/s;

const VARYING: readonly (readonly [RegExp, string])[] = [
  [DISPATCH_NAME, "DISPATCH"],
  [/(?<![\w)>])(?:[A-Za-z]:)?(?:\.{0,2}[/\\][\w.+@~-]+)+/g, "PATH"],
  [/\bloc\(.*\)/g, "LOC"],
  [/\b(dense|dense_resource|array)<[^>]*>/g, "$1<>"],
  [/@("[^"]*"|[\w$.]+)/g, "@"],
  [/\b(symbol|function|global|named|callee) '[^'.]*'/g, "$1 'NAME'"],
  [/%[\w#$.-]+/g, "%"],
  [/\b0x[\dA-Fa-f]{3,}\b/g, "N"],
  // The dimensions of a shaped type go, and its element type stays.
  [/(?<![\w.])(?:(?:-?\d+|\?|\[\d+\])x)+/g, ""],
  [/(?<![A-Za-z_\d])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\?/g, "N"],
  [/N(?:,\s*N)+/g, "N"],
  [/\[\]/g, "[N]"],
  [/\s+/g, " "],
];

export const withoutPrintedIr = (message: string): string =>
  message.replace(PRINTED_OP, "").replace(PRINTED_ATTRIBUTE, "").trim();

/** A message without what a reduction changes: names, paths, sizes and printed IR. */
export function normalize(message: string): string {
  return VARYING.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, replacement),
    withoutPrintedIr(message),
  );
}
