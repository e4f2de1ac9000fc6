/**
 * Each pass runs alone on `fixtures/NAME.mlir`, and must give `fixtures/NAME.after.mlir`. A candidate "fails" while
 * iree-opt accepts it and it matches every `// FAILS:` pattern.
 */
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { argumentsOf } from "../../../src/mlir-edit/edits/signature.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { printModule } from "../../../src/mlir-edit/module.ts";
import { parse } from "../../../src/mlir-edit/syntax/parse.ts";
import { parseText } from "../../../src/mlir-edit/text/text-module.ts";
import { ALL_PASSES } from "../../../src/reduce/passes/index.ts";
import { Search } from "../../../src/reduce/search/search.ts";
import { parseFlags, wordsOf } from "../../../src/system/flags.ts";
import { inlineText, parseType, parseValues } from "../../../src/tensors/text.ts";
import { generic } from "../../../src/toolchains/generic.ts";
import { ireeOpt } from "../../support/releases.ts";

const load = (text, ...flags) => parse({ text: ireeOpt(text, "--mlir-print-op-generic", ...flags) });
const textOf = ({ program }) => printModule(program, "plain").text;
const commandOf = ({ flags, inputs = [] }) =>
  [...wordsOf(flags), ...[...inputs.values()].map(inlineText)].join(" ");
const opt = {
  isPass: ({ name }) => !name.startsWith("mlir-"),
  apply: async (program, flags) => load(textOf({ program }), ...wordsOf(flags)),
};

function verifies(text) {
  try {
    return Boolean(ireeOpt(text));
  } catch {
    return false;
  }
}

it.each(ALL_PASSES)("$name", async (pass) => {
  const fixture = readFileSync(new URL(`fixtures/${pass.name}.mlir`, import.meta.url), "latin1");
  const directives = (name) =>
    [...fixture.matchAll(new RegExp(`^// ${name}: (.*)`, "gm"))].map(([, value]) => value);
  const words = (name) => directives(name).flatMap((line) => line.split(" "));
  const isText = pass.name.startsWith("text-");
  const body = fixture.replace(/^(\/\/.*\n)+/, "");
  const program = isText ? parseText({ text: body }) : load(body);
  const ops = isText ? [] : graphOf(program).ops;
  const data = words("INPUTS").map((input, i) => [
    argumentsOf(ops[1])[i].id,
    parseValues(parseType(input.split("=")[0]), input.split("=")[1]),
  ]);
  const start = { program, flags: parseFlags(words("RUN")), inputs: new Map(data) };
  const blame = {
    ops: ops.filter(({ name }) => directives("BLAMES").includes(name)).map(({ id }) => id),
    words: [],
  };

  const oracle = async (candidate) => {
    const matches = directives("FAILS").every((pattern) =>
      new RegExp(pattern, "s").test(commandOf(candidate) + textOf(candidate)),
    );
    return matches && (isText || verifies(textOf(candidate)))
      ? { kind: "same", blame, inputs: candidate.inputs }
      : { kind: "passes" };
  };
  const search = new Search(start, blame, oracle, { width: () => 1, signal: new AbortController().signal });
  for (let before; before !== search.best;) {
    before = search.best;
    await pass.run(search, {
      isEssential: generic.isEssential,
      opt,
      canBeArgument: () => directives("EXECUTED").length === 0,
    });
  }

  const command = commandOf(search.best);
  const text = isText ? textOf(search.best) : ireeOpt(textOf(search.best));
  expect(search.best).not.toBe(start);
  await expect(`${command && `// ${command}\n`}${text.trimEnd()}\n`).toMatchFileSnapshot(
    `fixtures/${pass.name}.after.mlir`,
  );
});
