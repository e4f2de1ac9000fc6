/**
 * A suite recognises the folder layout of one test suite. Each folder is one job, with its own flags, inputs and logs.
 */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDirectory, isFile } from "../system/files.ts";
import { quoteWords, splitWords } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";
import { readFlagfile } from "../toolchains/running.ts";
import type { BatchJob, Defaults } from "./job.ts";

type Suite = (folder: string, defaults: Defaults) => Omit<BatchJob, "name"> | undefined;

/** Appends the suite's flags to those of `--run`, which may name the runner and the device. */
const runWith = ({ run }: Defaults, words: readonly string[]): string =>
  `${run === undefined || run === "auto" ? "" : run} ${quoteWords(words)}`.trim();

/** Points a flag's file into the job's folder, because that folder may have moved since the flag was written. */
const inFolder = (folder: string, word: string): string =>
  word.replace(/(?<==[@+])(?!\d+$)[^@]+$/, (path) => join(folder, basename(path)));

/** Recognises the layout of iree-test-suites, where a folder has `model.mlir` and `run_module_io_flags.txt`. */
const onnxOps: Suite = (folder, defaults) => {
  const [input, flagfile] = [join(folder, "model.mlir"), join(folder, "run_module_io_flags.txt")];
  if (!isFile(input) || !isFile(flagfile)) return undefined;
  const words = readFlagfile(flagfile).map((word) => inFolder(folder, word));
  return { ...defaults, input, run: runWith(defaults, words) || "auto" };
};

const SHARK_MODELS = ["model.modified.mlir", "model.torch.mlir", "model.torch_onnx.mlir"];
const SHARK_TOLERANCE = 1e-3;

/**
 * Recognises the layout of SHARK-TestSuite, where `test-run/MODEL` has the command of each stage in `commands` and its
 * errors in `detail`.
 */
const sharkRun: Suite = (folder, defaults) => {
  if (!isFile(join(folder, "model.torch_onnx.mlir")) && !isDirectory(join(folder, "commands")))
    return undefined;
  const [compile, run] = ["compilation", "compiled_inference"].map((stage) =>
    loggedCommand(join(folder, "commands", `${stage}.commands.log`)),
  );
  const model = compile?.find((word) => word.endsWith(".mlir"));
  const input = [basename(model ?? ""), ...SHARK_MODELS].map((name) => join(folder, name)).find(isFile);
  if (!input)
    return {
      ...defaults,
      input: folder,
      fault: "its model is gone: run the suite with --cleanup=0",
    };

  const own =
    !defaults.command && compile
      ? ["iree-compile", ...compile.slice(1).map((word) => (word === model ? "{}" : word))]
      : undefined;
  const log = join(folder, "detail", "compilation.detail.log");
  const golden = readdirSync(folder)
    .filter((name) => /^golden_output\.\d+\.bin$/.test(name))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const flags = run
    ?.slice(1)
    .filter((word) => (own ? !word.startsWith("--module") : /^--(input|function)/.test(word)));
  const words =
    flags &&
    [...flags, ...golden.map((name) => `--expected_output=@${name}`)].map((word) => inFolder(folder, word));
  return {
    ...defaults,
    input,
    command: own ?? defaults.command,
    isCommandFromLog: own && true,
    log: own && !defaults.targets && isFile(log) ? log : undefined,
    run: words ? runWith(defaults, words) : defaults.run,
    rtol: defaults.rtol ?? SHARK_TOLERANCE,
    atol: defaults.atol ?? SHARK_TOLERANCE,
  };
};

/** Reads the words of a logged command, without the redirections at the end of the line. */
function loggedCommand(path: string): string[] | undefined {
  const words = isFile(path) ? splitWords(decodeText(readFileSync(path)), path) : [];
  const end = words.findIndex((word) => /^\d?>/.test(word));
  return words.length === 0 ? undefined : words.slice(0, end < 0 ? undefined : end);
}

export const suiteJobIn = (folder: string, defaults: Defaults): Omit<BatchJob, "name"> | undefined =>
  onnxOps(folder, defaults) ?? sharkRun(folder, defaults);
