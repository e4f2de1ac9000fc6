/** This module tells a target that the command describes wrongly from a bug that the model runs into. */

import { check, passes } from "../oracle/check.ts";
import { runsOnOtherGpu } from "../oracle/device-fit.ts";
import type { Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import { fromDocument } from "../oracle/source.ts";
import { UsageError } from "../system/errors.ts";
import { withFlags, type Flag } from "../system/flags.ts";
import { quoted } from "../system/text.ts";
import { UNDECLARED_DEVICE } from "../toolchains/messages.ts";
import { withFirstFlags, type Pipeline } from "../toolchains/pipeline.ts";

const OVERRIDE = "If that is itself the bug, ask for it with --match.";

/**
 * Rejects if the target is at fault. Returns the flag that is to blame instead, if another flag breaks every kernel.
 */
export async function validateTarget(
  runner: Runner,
  pipeline: Pipeline,
  { failures }: Outcome,
  options: RunOptions,
): Promise<FaultyFlag | undefined> {
  const devices = new Set(failures.flatMap(({ message }) => UNDECLARED_DEVICE.exec(message)?.[1] ?? []));
  if (devices.size > 0)
    throw new UsageError(
      `The model uses the device ${[...devices].join(" and ")}, which the command does not declare. Give one --iree-hal-target-device for each device of the model. ${OVERRIDE}`,
    );

  // An error from an earlier phase is about the program, and trying a kernel for it would only cost time.
  const [{ toolchain, flags }] = pipeline;
  const failure = failures.find((each) => each.inCodegen || rulesOf(each).hasStack);
  const text = failure && pipeline.length === 1 && toolchain.trivialKernel?.(flags);
  if (!failure || !text) return undefined;
  const source = fromDocument({ text });
  if (!(await check(runner, { pipeline, source }, failure, { ...options, atLeast: "similar-stack" })).seen)
    return undefined;
  const works = (changed: readonly Flag[]): Promise<boolean> =>
    passes(runner, { pipeline: withFirstFlags(pipeline, changed), source }, options);
  for (const other of toolchain.otherTargetValues?.(flags) ?? [])
    if (await works(withFlags(flags, [other]))) throw wrongTarget(failure, flags, other);

  // Any other flag that breaks every kernel is a bug of the compiler, so the failure is still reduced.
  for (const suspect of flags.filter((each) => !toolchain.isEssential?.(each))) {
    if (!(await works(flags.filter((each) => each !== suspect)))) continue;
    return { failure, note: `${NOT_THE_MODEL}, and compiles without ${suspect.words.join(" ")}.` };
  }
  return undefined;
}

/** Rejects wrong values that come from running the program on another GPU than it was compiled for. */
export async function validateDevice(runner: Runner, pipeline: Pipeline, options: RunOptions): Promise<void> {
  if (await runsOnOtherGpu(runner, pipeline, options))
    throw new UsageError(
      `The values are wrong, but so is a plain sum with these flags. The device is probably not the GPU that the command compiles for. Compile for the device's own GPU, or run on the one that you named. ${OVERRIDE}`,
    );
}

export interface FaultyFlag {
  readonly failure: Failure;
  readonly note: string;
}

const NOT_THE_MODEL = "The model is not at fault. A kernel that only adds and multiplies fails the same way";

function wrongTarget({ message }: Failure, flags: readonly Flag[], working: Flag): UsageError {
  const old = flags.findLast(({ name }) => name === working.name);
  const advice = old
    ? `This release cannot compile with ${old.words.join(" ")}. The nearest value that works is ${working.words.join(" ")}.`
    : `The command lacks a flag such as ${working.words.join(" ")}.`;
  return new UsageError(`${advice} ${NOT_THE_MODEL}:\n${quoted(message)}\n${OVERRIDE}`);
}
