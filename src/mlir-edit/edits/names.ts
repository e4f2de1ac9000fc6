/** A name that the program has inherited from its model, and that may therefore be confidential. */
import { mapAttributeValues, withoutAttributes } from "../ir/attributes.ts";
import { graphOf } from "../ir/graph.ts";
import { edit, type Op, type Program } from "../ir/ir.ts";
import { attributeText, renameResourcesIn, renameSymbolsIn, unquote, withAliases } from "../ir/mentions.ts";
import { hasTrait, isExecutable, isFunction, isModule, symbolName } from "../ir/traits.ts";
import { rewrite } from "../ir/walk.ts";

export interface Name {
  readonly kind: "symbol" | "resource" | "parameter";
  readonly text: string;
  /** The prefix of the neutral name that replaces this one. */
  readonly stem: string;
}

const NEUTRAL =
  /^"?((main|function|global|executable|kernel|module|symbol|resource|parameter)\d*|__device_\w+)"?$/;
const PARAMETER = /(?<=parameter\.named<(?:"[^"]*"::)?)"[^"]*"(?=[>,])/g;

const isAnyFunction = (op: Op): boolean => isFunction(op) || hasTrait(op, "functionLike");

export function privateNames(program: Program): Name[] {
  const graph = graphOf(program);
  const stemOf = (op: Op): string => {
    if (isModule(op)) return "module";
    if (isExecutable(op)) return "executable";
    if (graph.ancestors(op).some(isExecutable)) return "kernel";
    if (graph.isUncalledFunction(op)) return "main";
    return isAnyFunction(op) ? "function" : hasTrait(op, "global") ? "global" : "symbol";
  };
  const isDeclaration = (op: Op): boolean => isAnyFunction(op) && !op.regions[0]?.length;
  const symbols = graph.ops.filter(
    (op) => symbolName(op) !== undefined && !hasTrait(op, "fixedName") && !isDeclaration(op),
  );
  const parameters =
    withAliases(graph.ops.map(attributeText).join(""), program.aliases).match(PARAMETER) ?? [];
  const names: Name[] = [
    ...symbols.map((op) => ({ kind: "symbol", text: symbolName(op) ?? "", stem: stemOf(op) }) as const),
    ...program.resources
      .filter(({ group }) => group === "builtin")
      .map(({ key }) => ({ kind: "resource", text: key, stem: "resource" }) as const),
    ...parameters.map((text) => ({ kind: "parameter", text, stem: "parameter" }) as const),
  ];
  const revealing = names.filter(({ text }) => !NEUTRAL.test(text));
  return [...new Map(revealing.map((name) => [`${name.kind} ${name.text}`, name])).values()];
}

export function anonymize(program: Program, names: readonly Name[]): Program {
  const { ops } = graphOf(program);
  const taken = new Set([
    ...ops.map(symbolName),
    ...program.resources.map(({ key }) => key),
    ...(ops.map(attributeText).join("").match(PARAMETER) ?? []).map(unquote),
  ]);
  const counts = new Map<string, number>();
  const freshName = (stem: string): string => {
    for (let count = counts.get(stem) ?? 0; ; count++) {
      const name = `${stem}${count || ""}`;
      counts.set(stem, count + 1);
      if (!taken.has(name)) return name;
    }
  };
  const renaming = (kind: Name["kind"]): Map<string, string> =>
    new Map(names.filter((name) => name.kind === kind).map(({ text, stem }) => [text, freshName(stem)]));
  const [symbols, resources, parameters] = [renaming("symbol"), renaming("resource"), renaming("parameter")];
  const quoted = (name: string | undefined): string | undefined => name && `"${name}"`;
  const rename = (text: string): string =>
    renameSymbolsIn(renameResourcesIn(text, resources), symbols).replace(
      PARAMETER,
      (name) => quoted(parameters.get(name)) ?? name,
    );

  const renamed = rewrite(program, (op) => {
    if (program.ops[0]?.id === op.id && isModule(op) && symbols.has(symbolName(op) ?? ""))
      return withoutAttributes(op, "sym_name");
    return mapAttributeValues(op, (value, name) =>
      name === "sym_name" ? (quoted(symbols.get(unquote(value))) ?? value) : rename(value),
    );
  });
  return edit(renamed, {
    aliases: program.aliases.map((alias) => ({ ...alias, value: rename(alias.value) })),
    resources: program.resources.map((resource) => ({
      ...resource,
      key: resources.get(resource.key) ?? resource.key,
    })),
  });
}
