/**
 * This file defines the tree of a program in MLIR's generic form. The tree is immutable: an edit copies the path from
 * the root to the changed node, and ids let an op or a value be found again in every later version.
 *
 * All text is Latin-1, with one character for each byte of the file. Large literals are left out (see `blobs.ts`).
 */

export type Id = number;

export interface Value {
  readonly id: Id;
  readonly type: string;
  /** The name as it is written in the source, such as `%3#1`. */
  readonly name?: string;
  readonly location?: string;
}

export interface Attribute {
  /** The name is empty if this entry holds an op's properties, and they are a single attribute, not a dictionary. */
  readonly name: string;
  /** A unit attribute has no value. */
  readonly value?: string;
}

export interface Op {
  readonly id: Id;
  readonly name: string;
  readonly operands: readonly Value[];
  readonly results: readonly Value[];
  /** The labels of the blocks that the op branches to, which are in the same region as the op. */
  readonly successors: readonly string[];
  readonly properties: readonly Attribute[];
  readonly regions: readonly Region[];
  readonly attributes: readonly Attribute[];
  readonly location?: string;
  /** The offset at which the op starts in the text that was parsed. */
  readonly offset?: number;
  /** The op's source text. Editing the op, or anything nested in it, clears this field. */
  readonly text?: string;
}

export type Region = readonly Block[];

export interface Block {
  readonly label: string;
  readonly args: readonly Value[];
  readonly ops: readonly Op[];
  readonly comment?: string;
}

/** An alias definition, such as `#map = ...` or `!type = ...`. */
export interface Alias {
  readonly name: string;
  readonly value: string;
  /** True if the alias is defined after the ops, as location aliases may be. */
  readonly trailing: boolean;
}

/** One entry of the `{-# section: { group: { key: value } } #-}` trailer. */
export interface Resource {
  readonly section: string;
  readonly group: string;
  readonly key: string;
  readonly value: string;
}

export interface Program {
  readonly aliases: readonly Alias[];
  readonly ops: readonly Op[];
  readonly resources: readonly Resource[];
  /** The file that holds the large literals. */
  readonly blobFile?: string;
  /** The program's source text. The first edit clears this field. */
  readonly text?: string;
}

let lastId = 0;

/** Ids are never printed or sorted, so the result of a reduction does not depend on their values. */
export const newId = (): Id => ++lastId;

export const newValue = (type: string): Value => ({ id: newId(), type });

export function newOp(name: string, parts: Partial<Op> = {}): Op {
  const empty = { operands: [], results: [], successors: [], properties: [], regions: [], attributes: [] };
  return { id: newId(), name, ...empty, ...parts };
}

/** All changes to an op or a program must go through this function, because it clears the outdated source text. */
export function edit<T extends Op | Program>(node: T, changes: Partial<T>): T {
  return { ...node, ...changes, text: undefined };
}
