/**
 * This file parses and prints the value of `--pass-pipeline`, such as
 * `builtin.module(cse,func.func(canonicalize{max-iterations=2}))`.
 */

export const PIPELINE_FLAG = "pass-pipeline";

/**
 * One compiler pass, with the ops that it is nested in. Nests are compared by object identity, so that two nests with
 * the same name stay distinct.
 */
export interface PipelineEntry {
  readonly nests: readonly { readonly name: string }[];
  readonly pass: string;
}

export function parsePipeline(text: string): PipelineEntry[] {
  const entries: PipelineEntry[] = [];
  const nests: { name: string }[] = [];
  let word = "";
  let braces = 0;
  for (const character of `${text},`) {
    braces += Number(character === "{") - Number(character === "}");
    if (braces > 0 || !"(),".includes(character)) {
      word += character;
      continue;
    }
    if (character === "(") nests.push({ name: word.trim() });
    else if (word.trim() !== "") entries.push({ nests: [...nests], pass: word.trim() });
    if (character === ")") nests.pop();
    word = "";
  }
  return entries;
}

export function printPipeline(entries: readonly PipelineEntry[]): string {
  let text = "";
  let open: PipelineEntry["nests"] = [];
  for (const { nests, pass } of entries) {
    const parting = open.findIndex((nest, i) => nest !== nests[i]);
    const shared = parting < 0 ? open.length : parting;
    text += `${")".repeat(open.length - shared)}${text && ","}${nests
      .slice(shared)
      .map(({ name }) => `${name}(`)
      .join("")}${pass}`;
    open = nests;
  }
  return text + ")".repeat(open.length);
}

/** Returns the name of a compiler pass without its options. */
export const passName = (pass: string): string => pass.replace(/\{.*/s, "");

/**
 * A tool can print a pipeline that it cannot parse back. Returns the forms of a pipeline to try, in order: without
 * unset options, as printed, and without any options.
 */
export function plainerPipelines(text: string): string[] {
  const changing = (change: (pass: string) => string): string =>
    printPipeline(parsePipeline(text).map((entry) => ({ ...entry, pass: change(entry.pass) })));
  const withoutUnset = (pass: string): string =>
    pass
      .replace(/(?<=[{ ])([\w-]+=(\{\})?|[\w-]*registry=\w+)(?=[ }])/g, "")
      .replace(/ +(?=[ }])|(?<=\{) +/g, "");
  return [...new Set([changing(withoutUnset), text, changing(passName)])];
}
