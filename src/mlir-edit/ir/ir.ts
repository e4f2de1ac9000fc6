/**
 * The tree of a program in MLIR's generic form. It is immutable: an edit copies the path to what it changes,
 * and ids let an op or a value be found again in every later version.
 *
 * All text is Latin-1, one character for each byte of the file, with large literals left out (see `blobs.ts`).
 */

export type Id = number;

export interface Value {
  readonly id: Id;
  readonly type: string;
  /** As written, such as `%3#1`. */
  readonly name?: string;
  readonly location?: string;
}

export interface Attribute {
  /** Empty for the properties of an op, where those are one attribute and not a dictionary. */
  readonly name: string;
  /** Absent for a unit attribute. */
  readonly value?: string;
}

export interface Op {
  readonly id: Id;
  readonly name: string;
  readonly operands: readonly Value[];
  readonly results: readonly Value[];
  /** Labels of blocks in the same region. */
  readonly successors: readonly string[];
  readonly properties: readonly Attribute[];
  readonly regions: readonly Region[];
  readonly attributes: readonly Attribute[];
  readonly location?: string;
  /** Where it starts in the text that was parsed. */
  readonly offset?: number;
  /** The op's source text, for as long as nothing in it has been edited. */
  readonly text?: string;
}

export type Region = readonly Block[];

export interface Block {
  readonly label: string;
  readonly args: readonly Value[];
  readonly ops: readonly Op[];
  readonly comment?: string;
}

/** `#map = ...` or `!type = ...` */
export interface Alias {
  readonly name: string;
  readonly value: string;
  /** Location aliases may follow the ops that use them. */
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
  /** The source text, until the first edit. */
  readonly text?: string;
}

let lastId = 0;

/** Ids are never printed or compared for order, so results do not depend on them. */
export const newId = (): Id => ++lastId;

export const newValue = (type: string): Value => ({ id: newId(), type });

export function newOp(name: string, parts: Partial<Op> = {}): Op {
  const empty = { operands: [], results: [], successors: [], properties: [], regions: [], attributes: [] };
  return { id: newId(), name, ...empty, ...parts };
}

/** The only way to change an op or a program: it forgets the source text that the change outdates. */
export function edit<T extends Op | Program>(node: T, changes: Partial<T>): T {
  return { ...node, ...changes, text: undefined };
}
