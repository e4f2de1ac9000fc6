/** The text of `--pass-pipeline`: `builtin.module(cse,func.func(canonicalize{max-iterations=2}))`. */

export const PIPELINE_FLAG = "pass-pipeline";

/** One pass, with the ops that it is nested in. Each nest is an object of its own, so two of one name stay apart. */
export interface Step {
  readonly nests: readonly { readonly name: string }[];
  readonly pass: string;
}

export function parsePipeline(text: string): Step[] {
  const steps: Step[] = [];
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
    else if (word.trim() !== "") steps.push({ nests: [...nests], pass: word.trim() });
    if (character === ")") nests.pop();
    word = "";
  }
  return steps;
}

export function printPipeline(steps: readonly Step[]): string {
  let text = "";
  let open: Step["nests"] = [];
  for (const { nests, pass } of steps) {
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
