/** This file finds and renames what attributes and types refer to by name: symbols, aliases and resources. */
import type { Alias, Op } from "./ir.ts";

const STRING = String.raw`"(?:[^"\\]|\\.){0,4096}"`;
const SYMBOL = new RegExp(`@(${STRING}|[\\w$.]+)|${STRING}`, "g");
const ALIAS = /[#!][A-Za-z_][\w$]*(?![\w$.<])/g;
const RESOURCE = new RegExp(`(?<=dense_resource<)(?:${STRING}|[^>]+)`, "g");

export const unquote = (text: string): string => (text.startsWith('"') ? text.slice(1, -1) : text);

/**
 * Decodes the escapes in the contents of a string literal. MLIR prints each byte outside ASCII as an escape, such as
 * `\C3`.
 */
export function decodeString(text: string): string {
  const bytes = text.replace(/\\([\dA-F]{2}|\\)/gi, (_, escaped: string) =>
    escaped === "\\" ? escaped : String.fromCharCode(parseInt(escaped, 16)),
  );
  return Buffer.from(bytes, "latin1").toString();
}

/** Returns every symbol that `text` refers to. The nested reference `@a::@b` counts as two symbols. */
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

/** Returns the aliases that `text` uses, directly or through other aliases, in the order of their definitions. */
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

/** Joins `text` and the definitions of the aliases that it uses into one string that can be searched. */
export const withAliases = (text: string, aliases: readonly Alias[]): string =>
  [text, ...aliasesIn(text, aliases).map(({ value }) => value)].join(" ");

/** Joins the values of an op's own properties and attributes into one string that can be searched. */
export function attributeText(op: Op): string {
  let text = "";
  for (const { value } of op.properties) text += ` ${value ?? ""}`;
  for (const { value } of op.attributes) text += ` ${value ?? ""}`;
  return text;
}
