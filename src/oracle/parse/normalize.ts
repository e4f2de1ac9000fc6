import { DISPATCH_NAME } from "../../toolchains/messages.ts";

/** Matches the IR that is printed at the end of a message, from the first op onwards. */
const PRINTED_OP = /(?::\s*)?(?:%\S+ = )?"[\w.]+"\(.*/s;
const PRINTED_ATTRIBUTE = /,? see attribute:.*/s;

type Replacements = readonly (readonly [RegExp, string])[];

const NAMES: Replacements = [
  [DISPATCH_NAME, "DISPATCH"],
  [/(?<![\w)>])(?:[A-Za-z]:)?(?:\.{0,2}[/\\][\w.+@~-]+)+/g, "PATH"],
  [/\bloc\(.*\)/g, "LOC"],
  [/\b(dense|dense_resource|array)<[^>]*>/g, "$1<>"],
  [/@("[^"]*"|[\w$.]+)/g, "@"],
  [/\b(symbol|function|global|named|callee) '[^'.]*'/g, "$1 'NAME'"],
  [/%[\w#$.-]+/g, "%"],
  [/\b0x[\dA-Fa-f]{3,}\b/g, "N"],
];

const NUMBERS: Replacements = [
  // Remove the dimensions of a shaped type, but keep its element type.
  [/(?<![\w.])(?:(?:-?\d+|\?|\[\d+\])x)+/g, ""],
  [/(?<![A-Za-z_\d])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\?/g, "N"],
  [/N(?:,\s*N)+/g, "N"],
  [/\[\]/g, "[N]"],
  [/\s+/g, " "],
];

export const withoutPrintedIr = (message: string): string =>
  message.replace(PRINTED_OP, "").replace(PRINTED_ATTRIBUTE, "").trim();

const replaceAll = (text: string, replacements: Replacements): string =>
  replacements.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);

/** Removes the parts of a message that change during a reduction: names, paths, sizes and printed IR. */
export const normalize = (message: string): string =>
  replaceAll(withoutPrintedIr(message), [...NAMES, ...NUMBERS]);

/** Matches numbers that are not counts: those in shapes, and the positions of operands, results and the like. */
const NOT_COUNTS =
  /<.*?>|\[.*?\]|:\d+:\d+|(#|\b(operand|result|arg|argument|dim|dimension|axis|index|position|region|block) )\d+/gi;

/** Returns the counts and limits in a message, such as the number of bytes needed and the number available. */
export function countsIn(message: string): bigint[] {
  const prose = replaceAll(withoutPrintedIr(message), NAMES).replace(NOT_COUNTS, "");
  return (prose.match(/(?<![\w.])-?\d+(?!\w|\.\d)/g) ?? []).map(BigInt);
}
