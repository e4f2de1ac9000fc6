/** What the generic form does not say about an op. A wrong guess here costs a rejected candidate, no more. */
import { attribute, stringAttribute } from "../ir/attributes.ts";
import { newOp, newValue, type Op } from "../ir/ir.ts";
import { attributeText } from "../ir/mentions.ts";
import { builtinTensor, elementCount, isFloat, isInteger, isTensor, tensorType } from "../ir/types.ts";

/** Constants up to this many elements often hold shapes, axes or pads. */
const SMALL_CONSTANT = 64;

export const isModule = (op: Op): boolean => op.name === "builtin.module";

export const isFunction = (op: Op): boolean => op.name === "func.func" || op.name === "util.func";

export const isReturn = (op: Op): boolean => op.name === "func.return" || op.name === "util.return";

export const isCall = (op: Op): boolean => op.name === "func.call" || op.name === "util.call";

export const isExecutable = (op: Op): boolean => /^(flow|stream|hal)\.executable(\.source)?$/.test(op.name);

export const isGlobalStore = (op: Op): boolean => /global[._]store/.test(op.name);

/** Modules, functions and their returns are in every program, so they do not count towards its size. */
export const isBoilerplate = (op: Op): boolean => isModule(op) || isFunction(op) || isReturn(op);

export const symbolName = (op: Op): string | undefined => stringAttribute(op, "sym_name");

export const isPrivate = (op: Op): boolean => stringAttribute(op, "sym_visibility") === "private";

export const needsTerminator = (parent: Op): boolean =>
  !/^((builtin|gpu|spirv)\.module|scf\.forall\.in_parallel)$/.test(parent.name);

/** Whether ops in its regions may use any value of the enclosing function. */
export const seesOuterValues = (op: Op): boolean =>
  /^(scf\.(for|if|while|forall|index_switch|execute_region)$|affine\.|torch\.|stablehlo\.(while|if|case)$)/.test(
    op.name,
  );

/** These wrap an op of another framework, and no verifier checks their operands or attributes. */
export const isOpaque = (op: Op): boolean => op.name === "torch.operator" || op.name.endsWith(".custom_call");

/** The name by which a person knows the op: `onnx.Add`, not `torch.operator`. */
export function kindOf(op: Op): string {
  return (
    (isOpaque(op) && (stringAttribute(op, "name") ?? stringAttribute(op, "call_target_name"))) || op.name
  );
}

export function isConstant(op: Op): boolean {
  return (
    op.operands.length === 0 &&
    op.results.length === 1 &&
    /[._](const|constant|literal)(\.|$)/i.test(kindOf(op))
  );
}

/**
 * Whether an op only serves its users: it makes a list, an index, a shape or an empty tensor. A compiler often
 * needs to see such a value, so it is cut loose from its users only late in a reduction.
 */
export function isSupport(op: Op): boolean {
  const [first] = op.results;
  if (!first || op.regions.length > 0) return false;
  if (op.name === "tensor.empty" || !op.results.some((result) => isTensor(result.type))) return true;
  return isConstant(op) && (isSplat(op) || (elementCount(first.type) ?? Infinity) <= SMALL_CONSTANT);
}

const isSplat = (op: Op): boolean => /dense<[^["⟦]/.test(attributeText(op));

const PURE = new RegExp(
  String.raw`^((arith|math|index|complex|tensor|linalg|stablehlo|chlo|tosa|torch|torch_c|shape|vector)\.` +
    String.raw`|affine\.(apply|min|max)|util\.null|flow\.(tensor\.|dispatch$)|hal\.(tensor\.|interface\.|\w+_(type|usage)$))` +
    String.raw`|global[._]load|tensor\.load$`,
);

/** Whether it can go as soon as nothing uses its results. */
export const isPure = (op: Op): boolean => op.results.length > 0 && (isConstant(op) || PURE.test(op.name));

/** A constant of this type in the dialect of `neighbour`. It is 1, which divides safely and folds away less than 0. */
export function constantLike(type: string, neighbour: Op): Op | undefined {
  if (/^(vm|llvm|spirv)\./.test(neighbour.name)) return undefined;
  const tensor = elementCount(type) === undefined ? undefined : tensorType(type);
  const one = literalOne(tensor?.element ?? type);
  if (one === undefined) return undefined;
  const make = (name: string, value: string): Op =>
    newOp(name, { results: [newValue(type)], properties: [{ name: "value", value }] });
  if (!tensor) return make("arith.constant", one === "true" ? one : `${one} : ${type}`);
  const value = `dense<${one}> : ${builtinTensor(tensor)}`;
  if (type.startsWith("!torch")) return make("torch.vtensor.literal", value);
  const stablehlo = /^(stablehlo|chlo)\./.test(neighbour.name) || /^[su]i/.test(tensor.element);
  return make(stablehlo ? "stablehlo.constant" : "arith.constant", value);
}

export function literalOne(element: string): string | undefined {
  if (element === "i1") return "true";
  return isInteger(element) ? "1" : isFloat(element) ? "1.0" : undefined;
}

/** The function that a call names. */
export const calleeOf = (call: Op): string | undefined => attribute(call, "callee")?.replace(/^@"?|"$/g, "");
