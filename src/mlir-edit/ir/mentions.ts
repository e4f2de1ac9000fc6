/** What attributes and types refer to by name: symbols, aliases and resources. */
import type { Alias, Op } from "./ir.ts";

const STRING = String.raw`"(?:[^"\\]|\\.){0,4096}"`;
const SYMBOL = new RegExp(`@(${STRING}|[\\w$.]+)|${STRING}`, "g");
const ALIAS = /[#!][A-Za-z_][\w$]*(?![\w$.<])/g;
const RESOURCE = new RegExp(`(?<=dense_resource<)(?:${STRING}|[^>]+)`, "g");

export const unquote = (text: string): string => (text.startsWith('"') ? text.slice(1, -1) : text);

/** The text between a string's quotes as a person reads it. MLIR prints each byte outside ASCII as an escape, such as `\C3`. */
export function decodeString(text: string): string {
  const bytes = text.replace(/\\([\dA-F]{2}|\\)/gi, (_, escaped: string) =>
    escaped === "\\" ? escaped : String.fromCharCode(parseInt(escaped, 16)),
  );
  return Buffer.from(bytes, "latin1").toString();
}

/** Every symbol that `text` names; `@a::@b` names two. */
export function symbolsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  return [...text.matchAll(SYMBOL)].flatMap(([, name]) => (name === undefined ? [] : [unquote(name)]));
}

export function renameSymbolsIn(text: string, names: ReadonlyMap<string, string>): string {
  return text.replace(SYMBOL, (whole, name?: string) => {
    const renamed = name === undefined ? undefined : names.get(unquote(name));
    return renamed === undefined ? whole : `@${renamed}`;
  });
}

export const resourcesIn = (text: string): string[] => text.match(RESOURCE) ?? [];

export function renameResourcesIn(text: string, names: ReadonlyMap<string, string>): string {
  return text.replace(RESOURCE, (name) => names.get(name) ?? name);
}

/** The aliases that `text` needs, directly or through others, in their order of definition. */
export function aliasesIn(text: string, aliases: readonly Alias[]): Alias[] {
  if (aliases.length === 0) return [];
  const positions = aliasPositions.get(aliases) ?? new Map(aliases.map(({ name }, i) => [name, i]));
  aliasPositions.set(aliases, positions);
  const positionsIn = (user: string): number[] =>
    (user.match(ALIAS) ?? []).flatMap((name) => positions.get(name) ?? []);
  const needed = new Set(positionsIn(text));
  for (const position of needed)
    for (const inner of positionsIn(aliases[position]?.value ?? "")) needed.add(inner);
  return [...needed].sort((a, b) => a - b).flatMap((position) => aliases[position] ?? []);
}

const aliasPositions = new WeakMap<readonly Alias[], ReadonlyMap<string, number>>();

/** `text` and the definitions of the aliases that it needs, as one text to search. */
export const withAliases = (text: string, aliases: readonly Alias[]): string =>
  [text, ...aliasesIn(text, aliases).map(({ value }) => value)].join(" ");

/** The values of an op's own properties and attributes, as one text to search. */
export function attributeText(op: Op): string {
  let text = "";
  for (const { value } of op.properties) text += ` ${value ?? ""}`;
  for (const { value } of op.attributes) text += ` ${value ?? ""}`;
  return text;
}
