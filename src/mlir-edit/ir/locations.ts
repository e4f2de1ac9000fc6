import { append, graphOf } from "./graph.ts";
import type { Id, Op, Program } from "./ir.ts";
import { withAliases } from "./mentions.ts";

/** A place that a compiler blamed. */
export interface Location {
  readonly file: string;
  readonly line: number;
}

const FILE_LINE = /"((?:[^"\\]|\\.)*)":(\d+)/g;

/**
 * Finds ops by the locations that they carry, as `--mlir-print-debuginfo` prints them. Files are compared by base
 * name, so that a log from another machine still matches. Exporters give many ops the same location, and an op
 * several, so ops are ordered by the first blamed place that they fit, and then by how many they fit.
 */
export function opsAt(program: Program, blamed: readonly Location[]): Id[] {
  const wanted = new Map(blamed.map((place, rank) => [keyOf(place), rank] as const).reverse());
  // An op with no location of its own is located by its line in the file itself.
  const text = program.text ?? "";
  let [line, counted] = [1, 0];
  const ranksOfLine = (offset = Infinity): number[] => {
    for (; counted < Math.min(offset, text.length); counted++) if (text[counted] === "\n") line++;
    return offset < text.length ? blamed.flatMap((place, rank) => (place.line === line ? [rank] : [])) : [];
  };
  const byRank = new Map<number, Id[]>();
  for (const op of graphOf(program).ops) {
    const ranks =
      op.location === undefined
        ? ranksOfLine(op.offset)
        : placesIn(withAliases(op.location, program.aliases)).flatMap(
            (place) => wanted.get(keyOf(place)) ?? [],
          );
    if (ranks.length > 0) append(byRank, Math.min(...ranks) - ranks.length / 1000, op.id);
  }
  return [...byRank].sort(([a], [b]) => a - b).flatMap(([, ids]) => ids);
}

const aliasValues = new WeakMap<Program, Map<string, string>>();

/** An op's location with its aliases written out. */
export function expandedLocation({ location = "" }: Op, program: Program): string {
  const values =
    aliasValues.get(program) ??
    new Map(program.aliases.map(({ name, value }) => [name, value.replace(/^loc\((.*)\)$/s, "$1")]));
  aliasValues.set(program, values);
  const expand = (text: string): string =>
    text.replace(/"(?:[^"\\]|\\.)*"|#\w+/g, (word) =>
      values.has(word) ? expand(values.get(word) ?? "") : word,
    );
  return expand(location);
}

/** The source lines that an op came from, innermost first. */
export const framesOf = (op: Op, program: Program): Location[] => placesIn(expandedLocation(op, program));

function placesIn(text: string): Location[] {
  return [...text.matchAll(FILE_LINE)].map(([, file = "", line]) => ({
    file,
    line: Number(line),
  }));
}

const keyOf = ({ file, line }: Location): string => `${file.split(/[\\/]/).at(-1)}:${line}`;
