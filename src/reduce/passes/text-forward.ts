import { erasing, patched, usersIn, type Patch } from "../../mlir-edit/text/edits.ts";
import type { Statement, TextModule } from "../../mlir-edit/text/text-module.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

export const textForward: Pass<TextModule> = {
  name: "text-forward",
  description: "with no generic form: use an op's operand, or an argument, in place of its result",
  async run(search, { singly }) {
    for (const choose of [operand(0), operand(1), argument]) {
      const keysOf = (module: TextModule): string[] =>
        module.statements.filter((each) => choose(module, each)).map(({ key }) => key);
      await sweepProgram(search, keysOf, (module, keys) => bypassed(module, keys, choose), { singly });
    }
  },
};

/** Returns the name of a value that can replace the statement's results, if there is one. */
type Choice = (module: TextModule, statement: Statement) => string | undefined;

const operand =
  (side: number): Choice =>
  (module, statement) =>
    operandsLikeResult(module, statement)[side];

/** Chooses an argument of the enclosing op, if the statement mentions that argument's type and no other type. */
const argument: Choice = ({ text }, { start, end, parent, defines, children }) => {
  if (!parent || !defines[0]?.startsWith("%") || children.length > 0) return undefined;
  const types = new Set(text.slice(start, end).match(TYPE));
  const header = text.slice(parent.start, parent.children[0]?.start);
  const args = [...header.matchAll(new RegExp(`(%[\\w$.-]+): (${TYPE.source})`, "g"))];
  return types.size === 1 ? args.find(([, , type = ""]) => types.has(type))?.[1] : undefined;
};

const TYPE = /(?<=: |-> |, |\()(?:![\w.]+(?:<[^<>]*>)?|\w+<[^<>]*>|(?:[su]?i|b?f)\d+\b|index\b)/g;
const VALUE = /%[\w$.-]+(#\d+)?/g;
/** Matches ops whose syntax shows only the type of an operand, although the result has a different type. */
const HIDES_RESULT_TYPE = /cmp|load|read|extract|dim|select|mux|reduc|alloc|call/i;

/**
 * Returns the operands that have the same type as the result. The types are read from the end of the statement, which
 * is either `: (A, B) -> A` or just `: A`.
 */
function operandsLikeResult(
  { text }: TextModule,
  { start, end, name, defines, children }: Statement,
): string[] {
  const [, head, types = ""] = /^%[\w$.-]+\s*=(.*) : (.*?)(?: loc\(.*)?$/s.exec(text.slice(start, end)) ?? [];
  if (head === undefined || defines.length !== 1 || children.length > 0) return [];
  const operands = [...(head.match(VALUE) ?? [])];
  const [inputs = "", result] = types.split(/ (?:->|to|into) /);
  if (result === undefined) return HIDES_RESULT_TYPE.test(name) ? [] : operands;
  const listed = inputs.replace(/^\((.*)\)$/s, "$1").split(/, (?![^<]*>)/);
  return operands.filter((_, i) => (listed.length === 1 ? listed[0] : listed[i]) === result);
}

function bypassed(module: TextModule, keys: ReadonlySet<string>, choose: Choice): TextModule {
  const { text, statements } = module;
  const usersOf = usersIn(module);
  const patches = new Map<number, Patch>();
  const erased: Patch[] = [];
  for (const statement of statements.filter(({ key }) => keys.has(key))) {
    const chosen = choose(module, statement);
    if (chosen === undefined) continue;
    // The operand chosen to replace this op's result may itself come from an op that was bypassed earlier in this loop.
    // In that case, use the operand's own replacement.
    const own = valuesIn(text, statement).find((each) => each.text === chosen);
    const replacement = patches.get(own?.start ?? -1)?.text ?? chosen;
    for (const result of statement.defines)
      for (const use of usersOf(statement, result).flatMap((user) => valuesIn(text, user)))
        if (use.text.split("#")[0] === result) patches.set(use.start, { ...use, text: replacement });
    erased.push(erasing(text, statement));
  }
  return patched(module, [...erased, ...patches.values()]);
}

const valuesIn = (text: string, { start, end }: Statement): Patch[] =>
  [...text.slice(start, end).matchAll(VALUE)].map(({ index, 0: name }) => ({
    start: start + index,
    end: start + index + name.length,
    text: name,
  }));
