/**
 * Defines every option in one place. The library validates against this schema, and the command line and batch
 * manifests are derived from it.
 */

import { isRegExp } from "node:util/types";
import { z } from "zod";
import type { ShrinkEvent } from "./events.ts";
import { frameworkNamed } from "./toolchains/frameworks/frameworks.ts";
import { ALL_PASSES } from "./reduce/passes/index.ts";
import { UsageError } from "./system/errors.ts";
import { DEFAULT_RELEASE } from "./toolchains/releases.ts";

/** Says how the text of a flag is parsed into the option's value. An option with no syntax takes the text as is. */
type Syntax = "list" | "number" | "duration" | "size" | "regex" | "switch";

/** The options that have a flag. */
export const commandLine = z.registry<{ flag: string; help: string; syntax?: Syntax }>();

/** Returns a function that defines a command-line option, from its flag and help text, whose value fits `schema`. */
const optionOf =
  <T extends z.ZodType>(schema: T, syntax?: Syntax) =>
  (flag: string, help: string): T => {
    const own = schema.clone();
    commandLine.add(own, { flag, help, syntax });
    return own;
  };

const limit = z.custom<number>((value) => typeof value === "number" && value > 0, "Give a number above 0.");
const passName = z.string().refine((name) => ALL_PASSES.some((pass) => pass.name === name), {
  error: ({ input }) => `There is no pass named '${String(input)}'. 'mlir-shrink passes' lists them.`,
});
const keepable = z.enum(["shapes", "flags", "names"], "Give shapes, flags or names.");

const text = optionOf(z.string());
const toggle = optionOf(z.boolean("Give true or false."), "switch");
const list = optionOf(z.array(z.string()).readonly(), "list");
const passes = optionOf(z.array(passName).readonly(), "list");
const parts = optionOf(z.array(keepable).readonly(), "list");
const regex = optionOf(z.custom<RegExp>(isRegExp, "Give a regular expression."), "regex");
const count = optionOf(z.int("Give a whole number, 1 or more.").positive(), "number");
const tolerance = optionOf(z.number("Give a number, 0 or more, such as 1e-3.").nonnegative(), "number");
const factor = optionOf(z.number("Give a number above 1, such as 1.5.").gt(1), "number");
const duration = optionOf(limit, "duration");
const size = optionOf(limit, "size");
// A release must be a string, because YAML would read an unquoted 3.10 as the number 3.1.
const release = optionOf(z.string("Give a release or a folder, in quotes."));

/** The job options say what to compile and what counts as its failure. A batch applies them to each of its jobs. */
export const JOB_OPTIONS = {
  /** The command that fails, word by word. */
  command: z.array(z.string()).readonly(),
  targets: list("--target <name>", "compile for this backend in place of the command's; may repeat"),
  iree: release("--iree <release|dir>", `IREE to use (default: the one on PATH, else ${DEFAULT_RELEASE})`),
  match: regex("--match <regex>", "reduce only failures whose output matches"),
  run: text("--run <command>", "an iree-run-module or iree-benchmark-module line, or 'auto'"),
  against: text(
    "--against <reference>",
    "the right results: of torch, jax, onnxruntime, a target, a release, flags or a command",
  ),
  againstRun: text("--against-run <command>", "the reference's iree-run-module line"),
  slower: factor("--slower <factor>", "running this many times as long as the reference is the failure"),
  rtol: tolerance("--rtol <number>", "relative tolerance (default: by element type)"),
  atol: tolerance("--atol <number>", "absolute tolerance (default: by element type)"),
  keep: parts("--keep <what>", "leave these as they are: shapes, flags, names"),
  only: passes("--only <passes>", "run only these passes"),
  skip: passes("--skip <passes>", "do not run these passes"),
  timeoutSeconds: duration("--timeout <seconds>", "a compile or run that takes longer is the failure"),
  maxMemoryBytes: size("--max-memory <size>", "a compile or run that takes more is the failure"),
  opset: count("--opset <version>", "import an ONNX model at this opset (default: its own, but at least 17)"),
  python: text("--python <path>", "the Python that has the framework (default: found, or else installed)"),
  all: toggle("--all", "also find the failures that the first one hides"),
  patch: toggle("--patch", "also write a model that gets past the failures; implies --all"),
};

/** The run options, such as the result folder and the budget, apply to a single reduction, or to a batch as a whole. */
export const RUN_OPTIONS = {
  output: text("-o, --output <dir>", "result folder; the same folder resumes"),
  jobs: count("-j, --jobs <n>", "parallel calls (default: the number of cores)"),
  budgetSeconds: duration("--budget <duration>", "stop after this long and report the best so far"),
  explain: toggle("--explain", "also find what sets each failure off, its pass, and workarounds"),
  trust: toggle("--trust", "run the commands that are stored in a file or folder without asking"),
};

export const OPTIONS = {
  ...JOB_OPTIONS,
  ...RUN_OPTIONS,
  /**
   * A `.mlir`, `.mlirbc` or `.onnx` file, or `-` for standard input. Without a command, every default target is tried.
   */
  input: z.string(),
  test: text("--test <script>", "gets a candidate's path, and exits 0 if it still fails"),
  log: text("--log <file>", "the failure as already logged; saves the first full-size compile"),
  quick: toggle("--quick", "do not wait for the whole model once a piece of it has given a reproducer"),
  /** The folder in which commands run, and against which relative paths are resolved. */
  cwd: z.string(),
  /** On abort the best case so far is saved, and the promise rejects with the signal's reason. */
  signal: z.instanceof(AbortSignal),
  /**
   * This callback is asked whether a command from a file may run. The message holds the command and why it needs
   * consent. Without a callback, the answer is no.
   */
  confirm: z.custom<(message: string) => Promise<boolean>>(
    (value) => typeof value === "function",
    "Give a function.",
  ),
  onEvent: z.custom<(event: ShrinkEvent) => void>((value) => typeof value === "function", "Give a function."),
};

const schema = z.object(OPTIONS).partial().readonly();

/** The options of `shrink()`. Give `command`, or `input`, or both `input` and `test`. */
export type ShrinkOptions = z.input<typeof schema>;

export function validateOptions(options: ShrinkOptions): ShrinkOptions {
  const { data, error } = schema.safeParse(options);
  const problems = error?.issues.map(
    ({ path, message }) => `The option ${path.join(".")} is invalid. ${message}`,
  );
  const problem = data ? conflictIn(data) : problems?.join("\n");
  if (!data || problem) throw new UsageError(problem);
  return data;
}

function conflictIn(options: ShrinkOptions): string | undefined {
  const { test, command, targets, run, against, againstRun, slower, quick, all, patch } = options;
  if (quick && all)
    return "--quick stops at the first reproducer, and --all goes on to the last. Give one of them.";
  if (quick && patch)
    return "--quick stops at the first reproducer, and --patch needs them all. Give one of them.";
  if (slower !== undefined && patch)
    return "--patch gets past errors and wrong values, and not past slowness. For flags that restore the speed, give --explain.";
  if (againstRun !== undefined && against === undefined)
    return "--against-run needs --against, to say how the reference is compiled.";
  if (againstRun !== undefined && frameworkNamed(against ?? ""))
    return `--against-run has no effect with --against ${against}.`;
  if (test === undefined) return undefined;
  if (command) return "Give either --test or a command after '--', not both.";
  if (slower !== undefined) return "--slower has no effect with --test. Time the program in the script.";
  if (targets?.length) return "--target has no effect with --test. Choose the target in the script.";
  const isRun = (run ?? against) !== undefined;
  return isRun ? "--run and --against have no effect with --test. Run the program in the script." : undefined;
}
