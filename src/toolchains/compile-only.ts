/**
 * The allowlist for commands from someone else's file. A command that uses only these programs and flags can do nothing
 * but compile a program.
 */
import type { Flag } from "../system/flags.ts";
import type { OptionHelp } from "./help.ts";

/**
 * Whether a program is an allowed compiler. A name with a slash never matches, so an allowed program always comes from
 * PATH or from `--iree`.
 */
export const isCompiler = (program: string): boolean =>
  /^(iree-compile|firtool|\w[\w-]*-(opt|translate)(-\d+)?)$/.test(program);

export const isChecker = (program: string): boolean => /^filecheck(-\d+)?$/i.test(program);

/**
 * Whether a FileCheck flag only says how to match. A word that belongs to no flag is allowed too, because it is a file
 * that FileCheck only reads.
 */
export const isCheckerFlag = ({ name, value = "" }: Flag): boolean =>
  !value.startsWith("@") &&
  /^(D\w+|(check|comment)-prefix(es)?|implicit-check-not|input-file|allow-[\w-]+|dump-input[\w-]*|enable-var-scope|match-full-lines|strict-whitespace|ignore-case|vv?|)$/.test(
    name,
  );

/** A boolean, a number or a list of numbers is a safe value, because it cannot name a program or a file. */
const NUMBERS = String.raw`(?:true|false|[-+]?\d[\d.e+-]*(?:[,x]-?\d+)*)?`;
const PLAIN_VALUE = new RegExp(`^${NUMBERS}$`, "i");
const PLAIN_OPTION_VALUE = new RegExp(String.raw`^(?:${NUMBERS}|\{${NUMBERS}\})(?=$|[ }])`, "i");

/** An option whose name ends in one of these words takes the name of a thing inside the compiler. */
const TAKES_A_NAME = new RegExp(
  `(${[
    "targets?|backends?|devices?|cpu|features|triple|abi|chip|chipset|arch|caps|exts|ver|api|vendor|ukernels",
    "types?|level|mode|format|strategy|policy|kind|layout|heuristic|resolver|precision|strictness|limit|range",
    "filter|dialects|ops|op-name|patterns|prefix|entry-point|tag|anchor|pipelines?|registry|sizes?|factors",
    "^compile-(to|from)|^mlir-print-ir-(before|after)",
  ].join("|")})$`,
  "i",
);
/**
 * Matches safe values for options that take a name. A value may have no slash and no character that a shell would act
 * on, because IREE passes some values through a shell.
 */
const NAME_LIST = /^[\w.,+=:[\]-]*$/;
const PIPELINE_TEXT = /^[\w.,+=:(){} -]*$/;

/** No value makes a flag safe that loads a library, starts a program or takes its passes from the input. */
const NEVER_ALLOWED =
  /^(load|shared-libs|run-reproducer|mlir-enable-debugger-hook|command)$|-(plugin|linker-path|executables-with)$|(^|-)view-(?!op-graph)/;

/**
 * Whether a flag is known to do nothing but affect the compile. `help` gives the options that the tool lists, and is
 * called only for a flag that cannot be judged without them.
 */
export async function onlyCompiles(
  { name, value }: Flag,
  help: () => Promise<readonly OptionHelp[]>,
): Promise<boolean> {
  if (!/^[a-z][\w.-]*$/i.test(name) || NEVER_ALLOWED.test(name)) return false;
  if (value === undefined || PLAIN_VALUE.test(value)) return true;
  if (/^(split-input-file|output-split-marker)$/.test(name)) return !value.startsWith("@");
  if (name.endsWith("pass-pipeline")) return hasOnlyPlainOptions(value, help);
  if (TAKES_A_NAME.test(name) && NAME_LIST.test(value)) return true;
  const option = (await help()).find((each) => each.name === name);
  return option?.isPass ? hasOnlyPlainOptions(value, help) : !!option?.values.includes(value);
}

/** Judges every `key=value` in a pass pipeline, or in the options of one pass, however deeply it is nested. */
async function hasOnlyPlainOptions(
  given: string,
  help: () => Promise<readonly OptionHelp[]>,
): Promise<boolean> {
  const text = given.replace(/=(""|'')(?=$|[ }])/g, "=");
  if (!PIPELINE_TEXT.test(text)) return false;
  for (const { 1: key = "", 0: match, index } of text.matchAll(/([\w.-]*)=/g)) {
    const rest = text.slice(index + match.length);
    const isEmpty = /^($|[ }])/.test(rest);
    if (NEVER_ALLOWED.test(key) && !isEmpty) return false;
    if (PLAIN_OPTION_VALUE.test(rest) || TAKES_A_NAME.test(key)) continue;
    const value = /^[^ }]*/.exec(rest)?.[0] ?? "";
    const options = (await help()).flatMap(({ passOptions }) => passOptions);
    if (!options.some(({ name, values }) => name === key && values.includes(value))) return false;
  }
  return true;
}

/** Whether a flag makes the compiler run a transform script that is part of its input. */
export const runsTransformScript = ({ words }: Flag): boolean =>
  /transform-(dialect-)?interpreter/.test(words.join(" "));

/**
 * Whether a program may hold a transform script that runs a pass, which could be any pass with any options. Bytecode
 * and op names with escapes count too, because they could hide such a script.
 */
export const mayRunAnyPass = (program: string): boolean =>
  /apply_registered_pass|^ML\xefR|"[^"\n]*\\[^"\n]*"\s*\(/.test(program);
