/** Every option, once. The library validates against this schema, and the command line and manifests derive from it. */

import { isRegExp } from "node:util/types";
import { z } from "zod";
import type { ShrinkEvent } from "./events.ts";
import { ALL_PASSES } from "./reduce/passes/index.ts";
import { UsageError } from "./system/errors.ts";
import { DEFAULT_RELEASE } from "./toolchains/iree/install.ts";

export interface CommandLineOption {
  readonly flag: string;
  readonly help: string;
  /** How the flag's text becomes the value. Default: as it is. */
  readonly syntax?: "list" | "number" | "duration" | "size" | "regex";
}

/** The options that have a flag. */
export const commandLine = z.registry<CommandLineOption>();

function option<T extends z.ZodType>(
  schema: T,
  flag: string,
  help: string,
  syntax?: CommandLineOption["syntax"],
): T {
  const own = schema.clone();
  commandLine.add(own, { flag, help, syntax });
  return own;
}

const text = z.string();
const words = z.array(z.string()).readonly();
const tolerance = z.number({ error: "Give a number, 0 or more, such as 1e-3." }).nonnegative();
const limit = z.custom<number>((value) => typeof value === "number" && value > 0, "Give a number above 0.");
const passNames = z
  .array(
    z.string().refine((name) => ALL_PASSES.some((pass) => pass.name === name), {
      error: ({ input }) => `There is no pass named '${String(input)}'. 'mlir-shrink passes' lists them.`,
    }),
  )
  .readonly();
const keepable = z.array(z.enum(["shapes", "flags", "names"], "Give shapes, flags or names.")).readonly();

/** What defines a job. A batch applies these to each of its jobs, whose ids depend on this order. */
export const JOB_OPTIONS = {
  /** The command that fails, word by word. */
  command: words,
  targets: option(
    words,
    "--target <name>",
    "compile for this backend in place of the command's; may repeat",
    "list",
  ),
  iree: option(
    // In YAML without quotes, the release 3.10 would be the number 3.1.
    z.string({ error: "Give a release or a folder, in quotes." }),
    "--iree <release|dir>",
    `toolchain to use (default: the one on PATH, else ${DEFAULT_RELEASE})`,
  ),
  match: option(
    z.custom<RegExp>(isRegExp, "Give a regular expression."),
    "--match <regex>",
    "reduce only failures whose output matches",
    "regex",
  ),
  run: option(text, "--run <command>", "an iree-run-module line to run after compiling, or 'auto'"),
  against: option(
    text,
    "--against <reference>",
    "what gives the right results: a target, a release, flags or a command",
  ),
  againstRun: option(text, "--against-run <command>", "the reference's iree-run-module line"),
  rtol: option(tolerance, "--rtol <number>", "relative tolerance (default: by element type)", "number"),
  atol: option(tolerance, "--atol <number>", "absolute tolerance (default: by element type)", "number"),
  keep: option(keepable, "--keep <what>", "leave these as they are: shapes, flags, names", "list"),
  only: option(passNames, "--only <passes>", "run only these passes", "list"),
  skip: option(passNames, "--skip <passes>", "do not run these passes", "list"),
  timeoutSeconds: option(
    limit,
    "--timeout <seconds>",
    "a compile or run that takes longer is the failure",
    "duration",
  ),
  maxMemoryBytes: option(
    limit,
    "--max-memory <size>",
    "a compile or run that takes more is the failure",
    "size",
  ),
};

/** These apply to a single reduction, or to a batch as a whole. */
export const RUN_OPTIONS = {
  output: option(text, "-o, --output <dir>", "result folder; the same folder resumes"),
  jobs: option(
    z.int({ error: "Give a whole number, 1 or more." }).positive(),
    "-j, --jobs <n>",
    "parallel calls (default: the number of cores)",
    "number",
  ),
  budgetSeconds: option(
    limit,
    "--budget <duration>",
    "stop after this long and report the best so far",
    "duration",
  ),
};

export const OPTIONS = {
  ...JOB_OPTIONS,
  ...RUN_OPTIONS,
  /** A `.mlir`, `.mlirbc` or `.onnx` file, or `-` for standard input. Without a command, every default target is tried. */
  input: text,
  test: option(text, "--test <script>", "gets a candidate's path, and exits 0 if it still fails"),
  log: option(text, "--log <file>", "the failure as already logged; saves the first full-size compile"),
  /** What relative paths are relative to, and where commands run. */
  cwd: text,
  /** On abort the best case so far is saved, and the promise rejects with the signal's reason. */
  signal: z.instanceof(AbortSignal),
  onEvent: z.custom<(event: ShrinkEvent) => void>((value) => typeof value === "function", "Give a function."),
};

const schema = z
  .object(OPTIONS)
  .partial()
  .refine(
    ({ test, command }) => test === undefined || !command,
    "Give either --test or a command after '--', not both.",
  )
  .refine(
    ({ test, run, against }) => test === undefined || (run ?? against) === undefined,
    "--run and --against have no effect with --test. Run the program in the script.",
  )
  .refine(
    ({ test, targets }) => test === undefined || !targets?.length,
    "--target has no effect with --test. Choose the target in the script.",
  )
  .refine(
    ({ against, againstRun }) => againstRun === undefined || against !== undefined,
    "--against-run needs --against, to say how the reference is compiled.",
  )
  .readonly();

/** The options of `shrink()`. Give `command`, or `input`, or both `input` and `test`. */
export type ShrinkOptions = z.input<typeof schema>;

export function validateOptions(options: ShrinkOptions): ShrinkOptions {
  const { data, error } = schema.safeParse(options);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `The option ${path.join(".")} is invalid. ${message}` : message,
  );
  throw new UsageError(problems.join("\n"));
}
