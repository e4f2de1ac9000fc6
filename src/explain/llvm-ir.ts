/** A failure in LLVM's back end is fixed in LLVM, whose maintainers want a `.ll` file and a line for `llc`. */
import { realpathSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { judge } from "../oracle/check.ts";
import type { Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { runTest } from "../oracle/run-test.ts";
import type { Runner } from "../oracle/runner.ts";
import { fromFile } from "../oracle/source.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { LlvmIr } from "../result/facts.ts";
import { grepLines, saidBy, signsOf, type Sign } from "../result/render/bisect.ts";
import { isFile } from "../system/files.ts";
import { wordsOf } from "../system/flags.ts";
import { runHelper } from "../system/helper.ts";
import { quoteWords } from "../system/shell.ts";
import { LLVM_PLACE } from "../toolchains/messages.ts";
import { stageOf } from "../toolchains/index.ts";
import type { Stage } from "../toolchains/pipeline.ts";
import type { PhaseFacts } from "../toolchains/toolchain.ts";
import { llvmToolsNamed, releaseIn, siblingOf, toolAt, versionOf } from "../toolchains/tools.ts";
import { compileForDump } from "./dump.ts";

/** `llvm-reduce` writes each smaller file as it finds it, so it can be stopped after this long. */
const REDUCING_SECONDS = 60;

/** Returns the IR on which the back end fails, or undefined if the failure is elsewhere. */
export async function failingLlvmIr(
  runner: Runner,
  state: ReductionState,
  { phase, host }: PhaseFacts = {},
): Promise<LlvmIr | undefined> {
  const { config, best } = state;
  const { llvmDump } = config.pipeline[0].toolchain;
  const { canStopEarly: isErrorOrCrash } = rulesOf(config.wanted);
  if (!llvmDump || phase !== llvmDump.phase || !isErrorOrCrash) return undefined;
  const { folder, outcome } = await compileForDump(runner, state, llvmDump);
  const [file] = await llvmDump.unfinishedIn(folder);
  if (file === undefined || !judge(outcome, config.wanted).seen) return undefined;

  for (const path of llvmToolsNamed("llc")) {
    const llc = stageOf(await toolAt(realpathSync(path)), llvmDump.llcFlags(best.flags, host));
    const signs = await signsIfAlike(runner, state, llc, file);
    if (!signs) continue;
    const smaller = await reduced(runner, llc, file, signs);
    const isReduced = smaller !== undefined && !!(await signsIfAlike(runner, state, llc, smaller));
    return {
      text: await readFile(isReduced ? smaller : file, "utf8"),
      command: [basename(path), "backend.ll", ...wordsOf(llc.flags), "-o", "/dev/null"],
      version: releaseIn(await versionOf(llc.tool, { ...runner.config, notify: () => undefined })),
      isReduced,
    };
  }
  return { text: await readFile(file, "utf8"), isReduced: false };
}

/** If `llc` fails on a file as the compiler does on the reproducer, this returns the signs of that failure. */
async function signsIfAlike(
  runner: Runner,
  { config }: ReductionState,
  llc: Stage,
  file: string,
): Promise<Sign[] | undefined> {
  const test = { pipeline: [llc], source: await fromFile(file) } as const;
  const { failures, output } = await runTest(runner, test, { ...config.options, forReport: true });
  const seen = failures.find((each) => hasSameWords(each, config.wanted));
  return seen && signsOf(seen, output);
}

/**
 * The two tools are different builds, and may end in different ways on the same error. So only the words that both
 * print are compared, or the signals if there are no such words.
 */
function hasSameWords(a: Failure, b: Failure): boolean {
  const wordsIn = ({ key }: Failure): string =>
    key.replace(/^(SIG[A-Z]+|a signal|\d+) (?=\S)| \[in .*/g, "").replace(LLVM_PLACE, "");
  return wordsIn(a) === wordsIn(b);
}

/** Returns the file that the `llvm-reduce` beside `llc` makes, if there is such a tool. */
async function reduced(
  runner: Runner,
  llc: Stage,
  file: string,
  signs: readonly Sign[],
): Promise<string | undefined> {
  const { scope, pool } = runner.config;
  const reducer = await siblingOf(llc.tool, "llvm-reduce");
  if (!reducer) return undefined;
  const folder = await scope.scratch.folder();
  const [script, output] = [join(folder, "fails.sh"), join(folder, "reduced.ll")];
  const command = `${quoteWords([llc.tool.path, ...wordsOf(llc.flags), "-o", "/dev/null"])} "$1"`;
  await writeFile(script, ["#!/bin/sh", saidBy(command), ...grepLines(signs, "exit 1"), ""].join("\n"), {
    mode: 0o755,
  });
  await pool.run(0, () =>
    runHelper(scope, reducer.path, [`--test=${script}`, file, "-o", output], {
      cwd: folder,
      env: { TMPDIR: folder, LLVM_DISABLE_SYMBOLIZATION: "1" },
      seconds: REDUCING_SECONDS,
    }),
  );
  return isFile(output) ? output : undefined;
}
