import { DISPATCH_NAME } from "../../toolchains/iree/messages.ts";

/** From here on, a message is printed IR. */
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
  // The dimensions of a shaped type go, and its element type stays.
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

/** A message without what a reduction changes: names, paths, sizes and printed IR. */
export const normalize = (message: string): string =>
  replaceAll(withoutPrintedIr(message), [...NAMES, ...NUMBERS]);

/** Shapes, and the positions of operands and the like. */
const NOT_COUNTS =
  /<.*?>|\[.*?\]|(#|\b(operand|result|arg|argument|dim|dimension|axis|index|position|region|block) )\d+/gi;

/** The counts and limits in a message, such as the bytes that are needed and the bytes that there are. */
export function countsIn(message: string): number[] {
  const prose = replaceAll(withoutPrintedIr(message), NAMES).replace(NOT_COUNTS, "");
  return (prose.match(/(?<![\w.])-?\d+(?!\w|\.\d)/g) ?? []).map(Number);
}
