/** This module lists the properties of a reproducer that its failure may need, each with other values to try. */
import { DIALECTS } from "../mlir-edit/dialects/index.ts";
import { cut, type CutOptions } from "../mlir-edit/edits/cut.ts";
import { changeableElementsOf, dataTypesOf, relativesOf, withElement } from "../mlir-edit/edits/elements.ts";
import { makeStatic, retypeData, withSplats } from "../mlir-edit/edits/resize.ts";
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import { updateAttribute } from "../mlir-edit/ir/attributes.ts";
import { graphOf, type Graph } from "../mlir-edit/ir/graph.ts";
import type { Op, Program, Value } from "../mlir-edit/ir/ir.ts";
import { isSetting } from "../mlir-edit/ir/settings.ts";
import { hasTrait, isBoilerplate, isConstant, kindOf, symbolName } from "../mlir-edit/ir/traits.ts";
import { isTensor, mapDimensions, mapShapes, tensorType, type TensorType } from "../mlir-edit/ir/types.ts";
import { definitionsOf, replaceOps } from "../mlir-edit/ir/walk.ts";
import { countOps, significantKinds } from "../mlir-edit/module.ts";

export interface Variant {
  /** The value that replaces an element type, a size or a setting of the reproducer, such as "f16" or "64". */
  readonly label: string;
  /** The programs that make the change in different ways. The first legal one is used. */
  readonly programs: readonly (Program | undefined)[];
}

/** A variation is one property of the reproducer that the failure may need, with the other values to try. */
export interface Variation {
  readonly kind: "dynamic" | "data" | "setting" | "element" | "rank" | "constant" | "op";
  /** The name of the property, such as "rank" or "element type". */
  readonly what: string;
  /** The value that the property has in the reproducer. */
  readonly value: string;
  /** The variants to try, starting with the one most like the reproducer. */
  readonly variants: readonly Variant[];
}

const MAX_OF_A_KIND = 8;

/** Lists the variations of a program. The variations that keep every op come first. */
export const variationsOf = (program: Program, context: CutOptions): Variation[] =>
  [
    dynamicOrNot(program),
    data(program),
    settings(program),
    elementTypes(program),
    ranks(program),
    constants(program, context),
    ops(program, context),
  ].flatMap((variations) => variations.slice(0, MAX_OF_A_KIND));

export interface Dimension<Size = number> {
  /** The name of the dimension, with that of the first tensor that has it. */
  readonly what: string;
  /** The name and the shape of that tensor. */
  readonly tensor: { readonly name: string; readonly shape: TensorType["shape"] };
  readonly axis: number;
  readonly size: Size;
}

/** Lists the distinct pairs of an axis and a size, the largest size first. A dynamic size is undefined. */
function dimensionsIn(program: Program): Dimension<number | undefined>[] {
  const graph = graphOf(program);
  const nameOf = (op: Op, value: Value): string => {
    const position = argumentsOf(op).indexOf(value);
    if (position >= 0) return isBoilerplate(op) ? `argument ${position}` : `an argument of ${kindOf(op)}`;
    return isConstant(op) ? roleOf(graph, op) : `the result of ${kindOf(op)}`;
  };
  const all = graph.ops.flatMap((op) =>
    definitionsOf(op).flatMap((value) =>
      (isSetting(graph, value) ? [] : (tensorType(value.type)?.shape ?? [])).map((size, axis, shape) => ({
        tensor: { name: nameOf(op, value), shape },
        what: `dimension ${axis} of ${nameOf(op, value)}`,
        axis,
        size,
      })),
    ),
  );
  return all
    .filter(({ size, axis }, i) => all.findIndex((each) => each.size === size && each.axis === axis) === i)
    .sort((a, b) => (b.size ?? Infinity) - (a.size ?? Infinity) || 0)
    .slice(0, MAX_OF_A_KIND);
}

export const staticDimensionsIn = (program: Program): Dimension[] =>
  dimensionsIn(program).flatMap(({ size, ...rest }) => (size === undefined ? [] : { ...rest, size }));

/**
 * Static sizes to try for a dynamic one. They are even, round and odd, because kernels are chosen by divisibility. A
 * broadcast may allow only 1.
 */
const STATIC_SIZES = [8, 64, 7, 129, 1];

function dynamicOrNot(program: Program): Variation[] {
  return dimensionsIn(program).map(({ what, axis, size }): Variation => {
    const fixed = STATIC_SIZES.map((each) => ({
      label: `${each}`,
      programs: [makeStatic(program, axis, each)],
    }));
    if (size === undefined) return { kind: "dynamic", what, value: "dynamic", variants: fixed };
    // A constant cannot have a dynamic size, so the verifier rejects this variant if one has the dimension.
    const open = retypeData(program, (text) =>
      mapDimensions(text, (old, at) => (at === axis && old === `${size}` ? "?" : old)),
    );
    return { kind: "dynamic", what, value: "static", variants: [{ label: "dynamic", programs: [open] }] };
  });
}

function data(program: Program): Variation[] {
  const splats = withSplats(program);
  const value = program.resources.length > 0 ? "resources" : "several values";
  return splats
    ? [
        {
          kind: "data",
          what: "the constants' data",
          value,
          variants: [{ label: "splats", programs: [splats] }],
        },
      ]
    : [];
}

/** Matches an attribute value that is a boolean, an integer or a list of one of those. */
const SCALAR = /^(?:dense<|array<i\d+: |\[)?(true|false|-?\d+)(?=$|[>\]]| :)/;

function settings(program: Program): Variation[] {
  const graph = graphOf(program);
  const isSettingOp = (op: Op): boolean => op.results.some((result) => isSetting(graph, result));
  const holders = graph.ops.filter((op) => !isBoilerplate(op) && (!isConstant(op) || isSettingOp(op)));
  return holders.flatMap((op) =>
    [...op.properties, ...op.attributes].flatMap(({ name, value = "" }): Variation[] => {
      const old = SCALAR.exec(value)?.[1];
      if (old === undefined || /segment|^static|^raw/i.test(name) || isTypeCode(graph, op, name, old))
        return [];
      const others = /^[tf]/.test(old) ? [`${old !== "true"}`] : [`${Number(old) + 1}`, `${Number(old) - 1}`];
      const variants = others.map((label) => {
        const changed = updateAttribute(op, name, () =>
          value.replace(SCALAR, (text) => text.slice(0, -old.length) + label),
        );
        return { label, programs: [replaceOps(program, new Map([[op.id, changed]]))] };
      });
      const whole = isConstant(op) ? roleOf(graph, op) : `${name.replace(/.*\./, "")} of ${kindOf(op)}`;
      const isOneOfMany = /^[^>\]]*,/.test(value) || (isConstant(op) && isInList(graph, op));
      const what = isOneOfMany ? `one entry of ${whole}` : whole;
      return [{ kind: "setting", what, value: old, variants }];
    }),
  );
}

const isInList = (graph: Graph, { results }: Op): boolean =>
  results.some((result) =>
    graph.users(result).some((user) => hasTrait(user, "trivial") && user.operands.length > 1),
  );

/** Another code for an element type would contradict the program's types, so such a number is never varied. */
function isTypeCode(graph: Graph, op: Op, name: string, value: string): boolean {
  const users = isConstant(op) ? op.results.flatMap((result) => graph.users(result)) : [op];
  return users.some((user) =>
    DIALECTS.some((dialect) =>
      dialect.isTypeCode?.(name, Number(value), tensorType(user.results[0]?.type ?? "")?.element, user),
    ),
  );
}

/** Describes an op by its use, such as "operand 1 of torch.aten.sum". A use through a list counts too. */
function roleOf(graph: Graph, op: Op): string {
  const [user] = op.results.flatMap((result) => graph.users(result));
  if (!user) return kindOf(op);
  if (hasTrait(user, "trivial")) return roleOf(graph, user);
  return `operand ${user.operands.findIndex((value) => graph.producer(value) === op)} of ${kindOf(user)}`;
}

export const elementTypes = (program: Program): Variation[] =>
  changeableElementsOf(program).map((element) => ({
    kind: "element",
    what: "element type",
    value: element,
    variants: relativesOf(element).map((label) => ({
      label,
      programs: withElement(program, element, label),
    })),
  }));

function ranks(program: Program): Variation[] {
  const rank = Math.max(0, ...dataTypesOf(program).map(({ shape }) => shape.length));
  const variant = (to: number, change: (sizes: string[]) => string[]): Variant => ({
    label: `${to}`,
    programs: [
      retypeData(program, (text) =>
        mapShapes(text, (sizes) => (sizes.length === rank ? change(sizes) : sizes)),
      ),
    ],
  });
  // Dropping a dynamic dimension would be a second change, so only static ones are dropped.
  const shapes = dataTypesOf(program).flatMap(({ shape }) => (shape.length === rank ? [shape] : []));
  const droppable = (shapes[0] ?? []).flatMap((_, axis) =>
    shapes.every((each) => each[axis] !== undefined) ? axis : [],
  );
  const without = (axes: readonly number[]): Variant =>
    variant(rank - axes.length, (sizes) => sizes.filter((_, axis) => !axes.includes(axis)));
  const most = droppable.slice(1 - rank);
  const variants = [
    ...(droppable.length > 0 ? [without(droppable.slice(0, 1))] : []),
    variant(rank + 1, (sizes) => ["2", ...sizes]),
    ...(rank > 2 && most.length > 1 ? [without(most)] : []),
  ];
  return rank === 0 ? [] : [{ kind: "rank", what: "rank", value: `${rank}`, variants }];
}

/**
 * Turns each constant into an argument. A compiler folds and inlines constants, so an argument is compiled differently.
 */
function constants(program: Program, context: CutOptions): Variation[] {
  const graph = graphOf(program);
  const isData = (value: Value): boolean => isTensor(value.type) && !isSetting(graph, value);
  return graph.ops
    .filter((op) => isConstant(op) && op.results.every(isData))
    .map((op) => {
      const changed = cut(program, [op.id], { ...context, cutSupport: true });
      const blockArguments = graphOf(changed).ops.flatMap(argumentsOf);
      const isArgument = blockArguments.some(({ id }) => id === op.results[0]?.id);
      const variants = isArgument ? [{ label: "an argument", programs: [changed] }] : [];
      return { kind: "constant", what: roleOf(graph, op), value: "a constant", variants };
    });
}

function ops(program: Program, context: CutOptions): Variation[] {
  const graph = graphOf(program);
  const kinds = significantKinds(program);
  const options = { ...context, cutSupport: true, keepsArguments: true };
  const isOtherProgram = (smaller: Program): boolean =>
    countOps(smaller) > 0 && countOps(smaller) < graph.size;
  return graph.ops
    .filter((op) => kinds.includes(kindOf(op)) && symbolName(op) === undefined)
    .map((op): Variation => {
      const smaller = cut(program, [op.id], options);
      const variants = isOtherProgram(smaller) ? [{ label: "none", programs: [smaller] }] : [];
      return { kind: "op", what: kindOf(op), value: "", variants };
    })
    .sort(
      (a, b) =>
        countOps(b.variants[0]?.programs[0] ?? program) - countOps(a.variants[0]?.programs[0] ?? program),
    );
}
