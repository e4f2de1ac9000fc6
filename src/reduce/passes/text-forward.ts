import { erasing, patched, usersIn, type Patch } from "../../mlir-edit/text/edits.ts";
import type { Statement, TextModule } from "../../mlir-edit/text/text-module.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

export const textForward: Pass<TextModule> = {
  name: "text-forward",
  description: "with no generic form: use an op's operand in place of its result",
  async run(search, { singly }) {
    for (const side of [0, 1]) {
      const keysOf = (module: TextModule): string[] =>
        module.statements.filter((each) => operandsLikeResult(module, each)[side]).map(({ key }) => key);
      await sweepProgram(search, keysOf, (module, keys) => bypassed(module, keys, side), { singly });
    }
  },
};

const VALUE = /%[\w$.-]+(#\d+)?/g;
/** Such an op's one type is that of an operand, and its result has another. */
const HIDES_RESULT_TYPE = /cmp|load|read|extract|dim|select|mux|reduc|alloc|call/i;

/** The operands that have the result's type, going by the types at the end: `: (A, B) -> A`, or just `: A`. */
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

function bypassed(module: TextModule, keys: ReadonlySet<string>, side: number): TextModule {
  const { text, statements } = module;
  const usersOf = usersIn(module);
  const patches = new Map<number, Patch>();
  for (const statement of statements.filter(({ key }) => keys.has(key))) {
    const operand = operandsLikeResult(module, statement)[side];
    if (operand === undefined) continue;
    const [result = ""] = statement.defines;
    // Definitions come before their uses, so the operand may have been bypassed itself.
    const own = valuesIn(text, statement).find((each) => each.text === operand);
    const replacement = patches.get(own?.start ?? -1)?.text ?? operand;
    for (const use of usersOf(statement, result).flatMap((user) => valuesIn(text, user)))
      if (use.text === result) patches.set(use.start, { ...use, text: replacement });
    patches.set(-statement.start - 1, erasing(text, statement));
  }
  return patched(module, [...patches.values()]);
}

const valuesIn = (text: string, { start, end }: Statement): Patch[] =>
  [...text.slice(start, end).matchAll(VALUE)].map(({ index, 0: name }) => ({
    start: start + index,
    end: start + index + name.length,
    text: name,
  }));
