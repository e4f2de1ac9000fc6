/**
 * This file treats an op's properties and attributes as one set, because releases differ in which of the two holds a
 * given entry.
 */
import { splitList } from "../syntax/parse.ts";
import { edit, type Attribute, type Op } from "./ir.ts";
import { unquote } from "./mentions.ts";

export function attribute(op: Op, name: string): string | undefined {
  const named = (entry: Attribute): boolean => entry.name === name;
  return (op.properties.find(named) ?? op.attributes.find(named))?.value;
}

export function stringAttribute(op: Op, name: string): string | undefined {
  const value = attribute(op, name);
  return value === undefined ? undefined : unquote(value);
}

/** Replaces each attribute with the result of `change`, and removes the attribute if that result is undefined. */
export function mapAttributes(op: Op, change: (entry: Attribute) => Attribute | undefined): Op {
  let changed = false;
  const map = (entries: readonly Attribute[]): Attribute[] =>
    entries.flatMap((entry) => {
      const next = change(entry);
      changed ||= next === undefined || next.value !== entry.value;
      return next ?? [];
    });
  const changes = { properties: map(op.properties), attributes: map(op.attributes) };
  return changed ? edit(op, changes) : op;
}

export const mapAttributeValues = (op: Op, change: (value: string, name: string) => string): Op =>
  mapAttributes(op, ({ name, value }) => ({
    name,
    value: value === undefined ? value : change(value, name),
  }));

/** Changes one attribute, if the op has it. */
export const updateAttribute = (op: Op, wanted: string, change: (value: string) => string): Op =>
  mapAttributeValues(op, (value, name) => (name === wanted ? change(value) : value));

export const withoutAttributes = (op: Op, ...names: string[]): Op =>
  mapAttributes(op, (entry) => (names.includes(entry.name) ? undefined : entry));

/** Changes an attribute of the form `[a, b, c]`. */
export const updateListAttribute = (op: Op, name: string, change: (items: string[]) => string[]): Op =>
  updateAttribute(op, name, (list) => `[${change(splitList(list.slice(1, -1))).join(", ")}]`);
