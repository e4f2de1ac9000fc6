import { append, graphOf } from "./graph.ts";
import type { Id, Op, Program } from "./ir.ts";
import { withAliases } from "./mentions.ts";

/** A source location that a compiler reported in an error. */
export interface Location {
  readonly file: string;
  readonly line: number;
}

const FILE_LINE = /"((?:[^"\\]|\\.)*)":(\d+)/g;

/**
 * Finds the ops whose locations, as `--mlir-print-debuginfo` prints them, match the blamed ones. Files are compared by
 * base name, so that a log from another machine still matches. Exporters give the same location to many ops, and
 * several locations to one op. The ops are therefore sorted by the first blamed location that they match, and then by
 * how many they match, most first.
 */
export function opsAt(program: Program, blamed: readonly Location[]): Id[] {
  const wanted = new Map(blamed.map((place, rank) => [keyOf(place), rank] as const).reverse());
  // An op without a location attribute is matched by its line number in the MLIR file itself.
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

/** Returns an op's location with every alias replaced by its definition. */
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
