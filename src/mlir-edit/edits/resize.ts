/** This file changes dimensions everywhere at once: in types, in attributes, and in the constants that hold them. */
import { anyDialect } from "../dialects/index.ts";
import { mapAttributeValues } from "../ir/attributes.ts";
import { Graph, graphOf } from "../ir/graph.ts";
import { edit, type Id, type Op, type Program, type Value } from "../ir/ir.ts";
import { attributeText } from "../ir/mentions.ts";
import { isSetting, isShort } from "../ir/settings.ts";
import { hasTrait, isConstant, isSplatLiteral } from "../ir/traits.ts";
import { dimensionsIn, elementCount, isInteger, isTensor, mapDimensions, tensorType } from "../ir/types.ts";
import { definitionsOf, mapBlocks, rewrite, typesOf } from "../ir/walk.ts";
import { literalOne } from "./constants.ts";
import { dropUnusedResources, tidy } from "./tidy.ts";

const SIZES = anyDialect(({ attributes }) => attributes?.sizes);
const WHOLE_NUMBER = /"(?:[^"\\]|\\.)*"|⟦.*?⟧|(?<![\w.#@-])\d+(?![\w.])/g;
const AFFINE = /affine_(map|set)<(->|>=|[^>])*>/g;
const DATA = /^(dense(?:_resource)?<.*>) : (tensor<.*>)$/s;

/** Returns every dimension of every type in the program, as it is written in the text. */
export function dimensionsOf(program: Program): string[] {
  return graphOf(program).ops.flatMap((op) =>
    dimensionsIn(
      definitionsOf(op)
        .map(({ type }) => type)
        .join() + attributeText(op),
    ),
  );
}

/**
 * Replaces each size by the one that `sizes` maps it to. Returns undefined if that cannot be done safely, for example
 * if a number would have to change for one of its uses and stay the same for another.
 */
export function resize(program: Program, sizes: ReadonlyMap<number, number>): Program | undefined {
  const size = (text: string): string => `${sizes.get(Number(text)) ?? text}`;
  const retype = (text: string): string => mapDimensions(text, size);
  const resizedIn = (text: string): string[] =>
    (text.match(WHOLE_NUMBER) ?? []).filter((each) => size(each) !== each);
  const graph = graphOf(program);

  // Give up if an affine map contains one of the sizes, because a bound cannot be told from a stride there.
  const maps = [...program.aliases.map(({ value }) => value), ...graph.ops.map(attributeText)]
    .join()
    .match(AFFINE);
  if (maps?.some((map) => resizedIn(map).length > 0)) return undefined;

  /**
   * This map covers the constants that configure an op, such as the target shape of a reshape. Each entry lists the
   * numbers in the constant that stand for dimensions, and so must change when those dimensions are resized.
   */
  const settings = new Map<Id, string[]>();
  for (const op of graph.ops.filter(isConstant)) {
    const uses = op.results.flatMap((result) => settingUses(graph, result));
    const literal = attributeText(op).replace(/ : .*/s, "");
    const asSize = resizedIn(literal).filter((number) => uses.some((use) => isSizeFor(use, number)));
    if (!asSize.every((number) => uses.every((use) => isSizeFor(use, number)))) return undefined;
    if (uses.length > 0) settings.set(op.id, asSize);
  }

  const isSettingValue = (value: Value): boolean => settings.has(graph.producer(value)?.id ?? -1);
  const typeOf = (value: Value): string => (isSettingValue(value) ? value.type : retype(value.type));
  return retyped(program, typeOf, (value, name, op) => {
    const asSize = settings.get(op.id);
    if (asSize)
      return value.replace(WHOLE_NUMBER, (number) => (asSize.includes(number) ? size(number) : number));
    if (SIZES.test(name)) return value.replace(WHOLE_NUMBER, size);
    const [, data, type] = DATA.exec(value) ?? [];
    if (data === undefined || type === undefined) return retype(value);
    const element = tensorType(type)?.element ?? "";
    if (!isConstant(op) && isShort(type) && isInteger(element)) return value;
    if (retype(type) === type || isSplatLiteral(data)) return retype(value);
    return splatOf(retype(type));
  });
}

/**
 * A resized constant no longer fits its old data, so it is filled with one repeated value. Integers get zero, because
 * they may be used as indices and zero is always in range.
 */
function splatOf(type: string): string {
  const element = tensorType(type)?.element ?? "";
  return `dense<${isInteger(element) && element !== "i1" ? 0 : literalOne(element)}> : ${type}`;
}

/**
 * Replaces the data of constants with splats, as resizing does, but keeps their shapes. With `size`, only constants
 * that have a dimension of that size change. Returns undefined if none does.
 */
export function withSplats(program: Program, size?: number): Program | undefined {
  const graph = graphOf(program);
  const holdsData = (op: Op): boolean => op.results.every((value) => settingUses(graph, value).length === 0);
  let hasChanged = false;
  const changed = rewrite(program, (op) =>
    mapAttributeValues(op, (value) => {
      const [, data, type = ""] = DATA.exec(value) ?? [];
      const hasSize = size === undefined || dimensionsIn(type).includes(`${size}`);
      const isConstantData = (isConstant(op) || hasTrait(op, "global")) && holdsData(op);
      if (data === undefined || isSplatLiteral(data) || !hasSize || !isConstantData) return value;
      hasChanged = true;
      return splatOf(type);
    }),
  );
  return hasChanged ? dropUnusedResources(changed) : undefined;
}

interface Use {
  readonly user: Op;
  readonly value: Value;
}

/**
 * Returns the uses of a value that may be a size or a setting. If the value is put into a list, the uses of that list
 * are returned instead.
 */
function settingUses(graph: Graph, value: Value): Use[] {
  const users = graph.users(value);
  const isInts = isShort(value.type) && isInteger(tensorType(value.type)?.element ?? value.type);
  const isShape = (user: Op): boolean => takesSizes(user) && !isDataOf(user, value);
  if (!isSetting(graph, value) && !(isInts && users.some(isShape))) return [];
  return users.flatMap((user) => {
    const list = user.results.find(({ type }) => isList(type) && !isTensor(user.operands[0]?.type ?? ""));
    return list ? settingUses(graph, list) : { user, value };
  });
}

const takesSizes = (op: Op): boolean => hasTrait(op, "takesSizes") || hasTrait(op, "reshape");

/** Returns true if the value is the data that `user` reshapes or broadcasts, which is always the first operand. */
const isDataOf = (user: Op, { id, type }: Value): boolean =>
  user.operands[0]?.id === id &&
  isTensor(type) &&
  (hasTrait(user, "reshape") || tensorType(type)?.shape.length === 0);

const isList = (type: string): boolean => /^!\w+\.list</.test(type);

function isSizeFor({ user, value }: Use, number: string): boolean {
  if (!takesSizes(user)) return false;
  if (hasTrait(user, "countedLoop")) return user.operands[1]?.id === value.id;
  // If an op takes a list operand, only that list is taken to hold dimension sizes. The op's scalar operands mean
  // something else, such as the code of an element type, so resizing must leave them alone.
  if (user.operands.some(({ type }) => isList(type))) return isList(value.type);
  return hasTrait(user, "reshape") || value.type === "index" || dimensionsIn(typesOf(user)).includes(number);
}

/** Gives a static size to the dynamic dimensions on one axis, or on all axes if `axis` is undefined. */
export function makeStatic(program: Program, axis: number | undefined, size: number): Program | undefined {
  const retype = (text: string): string =>
    mapDimensions(text, (old, position) =>
      old === "?" && (axis ?? position) === position ? `${size}` : old,
    );
  const withoutSizeOperands = rewrite(program, (op) => {
    const axes = hasTrait(op, "uninitialized")
      ? tensorType(op.results[0]?.type ?? "")?.shape.flatMap((old, i) => (old === undefined ? [i] : []))
      : undefined;
    return axes?.length
      ? edit(op, { operands: op.operands.filter((_, i) => axis !== undefined && axes[i] !== axis) })
      : op;
  });
  const changed = retyped(withoutSizeOperands, ({ type }) => retype(type), retype);
  return changed && tidy(program, changed);
}

/**
 * Rewrites the types throughout a program with `retype`. Values that configure an op, such as its axes or strides, keep
 * their types, because changing those could make the op invalid.
 */
export function retypeData(program: Program, retype: (text: string) => string): Program | undefined {
  const graph = graphOf(program);
  const isFixed = (value: Value): boolean => isSetting(graph, value) && !!graph.producer(value);
  return retyped(
    program,
    (value) => (isFixed(value) ? value.type : retype(value.type)),
    (value, _, op) => (op.results.some(isFixed) ? value : retype(value)),
  );
}

function retyped(
  program: Program,
  typeOf: (value: Value) => string,
  changeAttribute: (value: string, name: string, op: Op) => string,
): Program | undefined {
  const values = (old: readonly Value[]): Value[] => old.map((value) => ({ ...value, type: typeOf(value) }));
  const changed = rewrite(program, (op) => {
    const attributed = mapAttributeValues(op, (value, name) => changeAttribute(value, name, op));
    return edit(
      mapBlocks(attributed, (block) => ({ ...block, args: values(block.args) })),
      { operands: values(op.operands), results: values(op.results) },
    );
  });
  return graphOf(changed).ops.some(losesElements) ? undefined : dropUnusedResources(changed);
}

/** Detects a reshape that changes the number of elements. No verifier checks this if the new shape is an operand. */
function losesElements(op: Op): boolean {
  const [before, after] = [op.operands[0], op.results[0]].map((value) => elementCount(value?.type ?? ""));
  return hasTrait(op, "reshape") && before !== undefined && after !== undefined && before !== after;
}
