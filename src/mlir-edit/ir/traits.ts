/** This file answers questions about ops from the table of dialects. */
import type { Trait } from "../dialects/dialect.ts";
import { DIALECTS } from "../dialects/index.ts";
import { attribute, stringAttribute } from "./attributes.ts";
import type { Op } from "./ir.ts";
import { attributeText } from "./mentions.ts";
import { elementCount, isTensor } from "./types.ts";

/** Constants up to this many elements often hold shapes, axes or pads. */
const SMALL_CONSTANT = 64;

const traitsByName = new Map<string, ReadonlySet<string>>();

const NOT_A_SCOPE: readonly Trait[] = ["functionLike", "container", "fixedName"];

export const isOfKnownDialect = (name: string): boolean => DIALECTS.some(({ ops }) => ops?.test(name));

function traitsOf(name: string): ReadonlySet<string> {
  let traits = traitsByName.get(name);
  if (!traits) {
    const matches = (op: string | RegExp): boolean => (typeof op === "string" ? op === name : op.test(name));
    const entries = DIALECTS.flatMap((dialect) => Object.entries(dialect.traits ?? {}));
    traits = new Set(entries.filter(([, ops]) => ops.some(matches)).map(([trait]) => trait));
    if (!isOfKnownDialect(name) && !NOT_A_SCOPE.some((trait) => traits?.has(trait)))
      traits = new Set([...traits, "hoistable", "seesOuterValues"]);
    traitsByName.set(name, traits);
  }
  return traits;
}

export function hasTrait(op: Op, trait: Trait): boolean {
  const own = traitsOf(op.name);
  return own.has(trait) || (own.has("opaque") && traitsOf(kindOf(op)).has(trait));
}

/** Returns the name by which a user knows the op, for example `onnx.Add` rather than `torch.operator`. */
export function kindOf(op: Op): string {
  if (!traitsOf(op.name).has("opaque")) return op.name;
  return (stringAttribute(op, "name") ?? stringAttribute(op, "call_target_name")) || op.name;
}

export const isModule = (op: Op): boolean => hasTrait(op, "module");

export const isFunction = (op: Op): boolean => hasTrait(op, "function");

/**
 * Returns true for a function of any dialect whose arguments and results can be changed. A function of an unknown
 * dialect is recognized by its structure.
 */
export const hasSignature = (op: Op): boolean =>
  isFunction(op) ||
  (op.regions.length === 1 && attribute(op, "function_type") !== undefined && !hasTrait(op, "fixedName"));

/** Returns true if the op returns from its function. The op must be the last one in a block of that function. */
export const leavesFunction = (op: Op): boolean => isReturn(op) || /[._]return(value)?$/i.test(op.name);

export const isReturn = (op: Op): boolean => hasTrait(op, "return");

export const isCall = (op: Op): boolean => hasTrait(op, "call");

export const isExecutable = (op: Op): boolean => hasTrait(op, "executable");

/** Modules, functions and their returns are in every program, so they do not count towards its size. */
export function isBoilerplate({ name }: Pick<Op, "name">): boolean {
  const traits = traitsOf(name);
  return traits.has("module") || traits.has("function") || traits.has("return");
}

/** Whether an op of this name is a constant. */
export const namesConstant = (name = ""): boolean => traitsOf(name).has("constant");

export const isConstant = (op: Op): boolean =>
  op.operands.length === 0 && op.results.length === 1 && hasTrait(op, "constant");

/** Returns a string that is the same for two constant ops if they have the same op name, type and attributes. */
export const constantKey = (op: Op): string => [op.name, op.results[0]?.type, attributeText(op)].join("\n");

export const areEqualConstants = (a: Op, b: Op): boolean =>
  isConstant(a) && constantKey(a) === constantKey(b);

export const isPure = (op: Op): boolean => op.results.length > 0 && (isConstant(op) || hasTrait(op, "pure"));

/**
 * A support op creates a list, an index, a shape, a small constant or an empty tensor for other ops. A compiler often
 * needs to see how such a value is made, so the op is kept with its users until late in a reduction.
 */
export function isSupport(op: Op): boolean {
  const [first] = op.results;
  if (!first || op.regions.length > 0) return false;
  if (!op.results.some((result) => isTensor(result.type)) || hasTrait(op, "uninitialized")) return true;
  return (
    isConstant(op) &&
    (isSplatLiteral(attributeText(op)) || (elementCount(first.type) ?? Infinity) <= SMALL_CONSTANT)
  );
}

export const isSplatLiteral = (text: string): boolean => /dense<[^["⟦]/.test(text);

export const symbolName = (op: Op): string | undefined => stringAttribute(op, "sym_name");

export const isPrivate = (op: Op): boolean => stringAttribute(op, "sym_visibility") === "private";

export const calleeOf = (call: Op): string | undefined => attribute(call, "callee")?.replace(/^@"?|"$/g, "");
