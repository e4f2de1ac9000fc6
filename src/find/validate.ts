/**
 * Some failures are the fault of the command or the input. These checks report the cause before any reduction starts.
 */

import { isBytecode } from "../input/file.ts";
import type { LoadedInput } from "../input/load.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { endsOpen } from "../mlir-edit/syntax/lexer.ts";
import type { Finding } from "../oracle/config.ts";
import { isHang, isSameFailure, type Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runTest } from "../oracle/run-test.ts";
import { unlessNoOutput, type Runner, type RunOptions } from "../oracle/runner.ts";
import { fromDocument } from "../oracle/source.ts";
import { UsageError } from "../system/errors.ts";
import { readHead } from "../system/files.ts";
import { clip, printable, quoted } from "../system/text.ts";
import {
  BAD_RUN,
  BYTECODE_ENDS_EARLY,
  BYTECODE_PRODUCER,
  NO_TARGET,
  PARSE_ERROR,
  rejectsFlag,
} from "../toolchains/messages.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";

const EMPTY_MODULE = fromDocument({ text: '"builtin.module"() ({\n^bb0:\n}) : () -> ()\n' });
const EMPTY_MODULE_SECONDS = 60;
const CRASH_BANNER = /^(?:Please report issues|PLEASE submit|Stack dump)/m;
const MAX_LINES = 6;

export function tryEmptyModule(runner: Runner, pipeline: Pipeline, options: RunOptions): Promise<Outcome> {
  const seconds = Math.min(EMPTY_MODULE_SECONDS, options.seconds ?? Infinity);
  return runTest(runner, { pipeline, source: EMPTY_MODULE }, { ...options, seconds });
}

/**
 * Rejects if the command is at fault. A command that fails the same way on an empty module says nothing about the
 * model, and neither does a command that names no target.
 */
export async function validateCommand(
  runner: Runner,
  pipeline: Pipeline,
  { failures, output }: Outcome,
  options: RunOptions,
): Promise<void> {
  const empty = await unlessNoOutput(tryEmptyModule(runner, pipeline, options));
  const shared =
    empty?.matched &&
    failures.find((failure) => empty.failures.some((other) => isSameFailure(failure, other)));
  if (shared && rulesOf(shared).limit) {
    throw new UsageError(
      `The command ${shared.message} even on an empty module. Raise ${isHang(shared) ? "--timeout" : "--max-memory"}.`,
    );
  }
  if (shared && pipeline[0].toolchain.isTestScript) {
    throw new UsageError(
      "The test script exits 0 for an empty module too, so it would accept anything. Make it exit 0 only when the failure shows.",
    );
  }
  if (shared) {
    const all = output.split("\n");
    const aboutFlag = all.filter((line) => rejectsFlag(line) || line.includes("Did you mean"));
    // A tool that crashes on a wrong value often explains that value first.
    const beforeCrash = rulesOf(shared).hasStack ? output.split(CRASH_BANNER)[0]?.trim().split("\n") : [];
    const lines =
      aboutFlag.length > 0
        ? aboutFlag
        : (beforeCrash ?? []).slice(0, MAX_LINES).map((line) => clip(line, 300));
    throw new UsageError(
      `The command fails the same way on an empty module, so the fault is in the command, not the model:\n${quoted(lines.join("\n") || shared.details)}\nCorrect the command and try again.`,
    );
  }
  const untargeted = failures.find(({ message }) => NO_TARGET.test(message));
  if (untargeted)
    throw new UsageError(
      `The command names no target ("${clip(untargeted.message, 80)}"). Add --target llvm-cpu before the '--', or the compiler's own flag.`,
    );
}

export function validateRun({ failures: [failure], referenceError }: Outcome): void {
  if (failure?.stage === "compile") return;
  const [, advice] = (failure && BAD_RUN.find(([pattern]) => pattern.test(failure.details))) ?? [];
  if (failure && advice !== undefined)
    throw new UsageError(`${advice}. The runner says:\n${quoted(failure.details)}`);
  if (referenceError !== undefined)
    throw new UsageError(
      `The reference fails, so it cannot say what is right. Choose another with --against. It says:\n${quoted(referenceError)}`,
    );
}

/** Rejects if the program does not parse or verify, because that is a broken input and not a compiler bug. */
export async function validateInput(
  { name, path, printer, printerErrors }: LoadedInput,
  finding: readonly Finding[],
): Promise<void> {
  const rejectsInput = (failure: Failure): boolean =>
    !!rulesOf(failure).canMeanInvalidInput &&
    (PARSE_ERROR.test(failure.message) || printerErrors.some((each) => isSameFailure(each, failure)));
  const rejection = printer ? undefined : finding.map(({ failure }) => failure).find(rejectsInput);
  if (!rejection) return;
  const said = `${rejection.locations[0] ? `line ${rejection.locations[0].line}: ` : ""}${clip(rejection.message, 200)}`;
  const producer = BYTECODE_PRODUCER.exec(rejection.details)?.[1];
  if (producer !== undefined && !BYTECODE_ENDS_EARLY.test(rejection.message))
    throw new UsageError(
      `${name} is bytecode that this release cannot read (${clip(rejection.message, 200)}). It was written by ${printable(producer)}, probably with another version of its dialects. Export the model again, or give the release that wrote it with --iree.`,
    );
  if (producer !== undefined)
    throw new UsageError(`${name} is cut short (${clip(rejection.message, 200)}). Copy the whole file.`);
  if (!isBytecode(await readHead(path, 4)) && endsOpen((await readDocument(path)).text))
    throw new UsageError(
      `${name} is cut short: it ends inside a bracket or a string (${said}). Copy the whole file.`,
    );
  throw new UsageError(
    `${name} is not valid MLIR for this compiler (${said}). ` +
      "Check that it is the right file, and made for this release. If that error is itself the bug, ask for it with --match.",
  );
}
