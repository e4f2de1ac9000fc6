/** Writes a pipeline as the commands that a person would type. */

import { quoteWords } from "../system/shell.ts";
import { libraryFolderOf } from "./jit-runner.ts";
import { lastStageOf, runStageIn, withoutRunStage, type Pipeline } from "./pipeline.ts";

const SECRET_NAME = /token|secret|key|passw|pwd|pass$|auth|cred|cookie|session|license|user|host|url/i;

/**
 * Returns the shell lines for a pipeline: one for all compile stages, and one for a run stage. The names of the files
 * that are passed between lines start with `stem`.
 */
export function commandLines(pipeline: Pipeline, input: string, stem: string): string[] {
  const [compiling, run, { comparedWith }] = [
    withoutRunStage(pipeline),
    runStageIn(pipeline),
    lastStageOf(pipeline),
  ];
  if (run) return [pipeLine(compiling, input, `${stem}.vmfb`), pipeLine([run], `${stem}.vmfb`, "/dev/null")];
  const [expected, actual] = [`${stem}.expected`, `${stem}.actual`];
  const lines = comparedWith
    ? [
        pipeLine(comparedWith, input, expected),
        pipeLine(pipeline, input, actual),
        // The first line of a printed memref is ignored, because it holds an address that differs between runs.
        `diff -I base@ ${expected} ${actual}`,
      ]
    : [pipeLine(pipeline, input, "/dev/null")];
  const runner = pipeline.find(({ toolchain }) => toolchain.executes)?.tool.name ?? "";
  const libraries = `LLVM_LIB=$(dirname "$(realpath "$(which ${quoteWords([runner])})")")/../lib`;
  return lines.some((line) => line.includes(LIBRARIES)) ? [libraries, ...lines] : lines;
}

const LIBRARIES = '"$LLVM_LIB"';

function pipeLine(pipeline: Pipeline, input: string, output: string): string {
  const commands = pipeline.map(({ toolchain, tool, flags }, i) => {
    const { readsStdin, writesStdout, executes } = toolchain;
    const [from, to] = [i === 0 ? input : undefined, i === pipeline.length - 1 ? output : undefined];
    const words = toolchain.argumentsFor(flags, readsStdin ? undefined : from, writesStdout ? undefined : to);
    const quote = (word: string): string =>
      executes && word !== ""
        ? word
            .split(libraryFolderOf(tool))
            .map((part) => part && quoteWords([part]))
            .join(LIBRARIES)
        : quoteWords([word]);
    const variables = Object.entries(tool.env ?? {}).flatMap(([name, value]) =>
      value === undefined ? [] : assignment(name, value),
    );
    return [
      ...(variables.length > 0 ? ["env", ...variables] : []),
      ...[tool.name, ...words].map(quote),
      ...(readsStdin && from ? [`< ${from}`] : []),
      ...(writesStdout && to && to !== "/dev/null" ? [`> ${to}`] : []),
    ].join(" ");
  });
  return commands.join(" | ");
}

/** Whether a variable's value must not be stored, even in the user's own folder. */
export const mayBeSecret = (name: string, value: string): boolean =>
  value.length >= 6 && !value.startsWith("/") && (SECRET_NAME.test(name) || /\w{20}/.test(value));

/** Commands are published, so a value that may be a secret or a local path is left to the reader's environment. */
function assignment(name: string, value: string): string {
  const isPlainSetting = /^[\w.,=:+ -]*$/.test(value) && !/\w{20}/.test(value) && !SECRET_NAME.test(name);
  return `${name}=${isPlainSetting ? quoteWords([value]) : `"${withheldValueOf(name)}"`}`;
}

/**
 * Returns the text that replaces a withheld value in a published command. A shell stops there with an error unless the
 * reader has set the variable.
 */
export const withheldValueOf = (name: string): string => `\${${name}:?}`;
