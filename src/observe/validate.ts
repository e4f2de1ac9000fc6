/** Failures that are the fault of the command or the input. Each is refused with its cause before any reduction starts. */
import type { Loaded } from "../input/load.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { endsOpen } from "../mlir-edit/syntax/lexer.ts";
import { compareFailures, type Failure } from "../oracle/failure.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Setup } from "../oracle/runner.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Context } from "../session/context.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { clip } from "../system/text.ts";
import { BAD_FLAG, BAD_RUN, ELIDED, NO_DEVICE, NO_TARGET, PARSE_ERROR } from "../toolchains/iree/messages.ts";

const EMPTY_MODULE = fromDocument({ text: '"builtin.module"() ({\n^bb0:\n}) : () -> ()\n' });

const quoted = (text: string): string => clip(text.trim(), 800).replace(/^/gm, "  ");

/** A command that fails the same way with no model at all says nothing about the model. */
export async function refuseBadCommand(
  { job, lab, deadline: signal }: Context,
  setup: Setup,
  outcome: Outcome,
): Promise<void> {
  const seconds = Math.min(60, job.conditions.seconds ?? 60);
  const empty = await lab.attempt(setup, EMPTY_MODULE, { ...job.conditions, signal, seconds });
  const shared =
    empty.matched &&
    outcome.failures.find((failure) =>
      empty.failures.some((other) => compareFailures(failure, other) === "same"),
    );
  if (shared && setup.isScript) {
    throw new UsageError(
      "The test script exits 0 for an empty module too, so it would accept anything. Make it exit 0 only when the failure shows.",
    );
  }
  if (shared && (shared.kind === "hang" || shared.kind === "memory")) {
    throw new UsageError(
      `The command ${shared.message} even on an empty module. Raise ${shared.kind === "hang" ? "--timeout" : "--max-memory"}.`,
    );
  }
  if (shared) {
    const lines = outcome.output
      .split("\n")
      .filter((line) => BAD_FLAG.test(line) || line.includes("Did you mean"));
    throw new UsageError(
      `The command fails the same way on an empty module, so the fault is in the command, not the model:\n${quoted(lines.join("\n") || shared.details)}\nCorrect the command and try again.`,
    );
  }
  const untargeted = outcome.failures.find(({ message }) => NO_TARGET.test(message));
  if (untargeted)
    throw new UsageError(
      `The command names no target ("${clip(untargeted.message, 80)}"). Add --target llvm-cpu before the '--', or the compiler's own flag.`,
    );
}

function adviceFor({ failures: [failure] }: Outcome): string | undefined {
  return failure?.kind === "runtime-error"
    ? BAD_RUN.find(([pattern]) => pattern.test(failure.details))?.[1]
    : undefined;
}

export const missesDevice = ({ failures: [failure] }: Outcome): boolean =>
  failure?.kind === "runtime-error" && NO_DEVICE.test(failure.details);

export function refuseBadRun(outcome: Outcome): void {
  const advice = adviceFor(outcome);
  if (advice !== undefined)
    throw new UsageError(
      `${advice} in --run. The runner says:\n${quoted(outcome.failures[0]?.details ?? "")}`,
    );
  if (outcome.referenceFault === undefined || outcome.failures[0]?.stage === "compile") return;
  throw new UsageError(
    `The reference fails, so it cannot say what is right. Choose another with --against. It says:\n${quoted(outcome.referenceFault)}`,
  );
}

export class ElidedError extends UsageError {}

/** A program that does not parse or verify is a broken input and not a bug, unless the user says otherwise. */
export async function refuseBrokenInput(
  { job, options }: Context,
  failures: readonly Failure[],
  { printer, complaints }: Loaded,
): Promise<void> {
  if (options.match) return;
  if (failures.every(({ message }) => ELIDED.test(message)))
    throw new ElidedError(`The weights were left out of ${job.name}. Save it again without eliding them.`);
  const isRejection = (failure: Failure): boolean =>
    failure.kind === "diagnostic" &&
    (PARSE_ERROR.test(failure.message) ||
      complaints.some((each) => compareFailures(each, failure) === "same"));
  const rejection = printer ? undefined : failures.find(isRejection);
  if (!rejection) return;
  const said = `${rejection.locations[0] ? `line ${rejection.locations[0].line}: ` : ""}${clip(rejection.message, 200)}`;
  if (endsOpen((await readDocument(job.path)).text))
    throw new UsageError(
      `${job.name} is cut short: it ends inside a bracket or a string (${said}). Copy the whole file.`,
    );
  throw new UsageError(
    `${job.name} is not valid MLIR for this compiler (${said}). ` +
      "Check that it is the right file, and made for this release. If that error is itself the bug, ask for it with --match.",
  );
}

export function nothingToReduce({ job, options }: Context, outcomes: readonly Outcome[]): Error {
  const unmatched = outcomes.flatMap(({ failures }) => failures.map(({ message }) => `\n  ${message}`));
  if (unmatched.length > 0)
    return new NothingFailsError(
      `Nothing fails in a way that matches ${String(options.match)}. What does fail:${unmatched.join("")}`,
    );
  if (options.test !== undefined) {
    const said = outcomes[0]?.output.trim().split("\n").slice(-5).join("\n");
    return new NothingFailsError(
      `The test script rejects the input itself. It gets a file's path as its argument, and must exit 0 when that file still fails.${said ? ` It said:\n${quoted(said)}` : ""}`,
    );
  }
  const where = job.targets.map(({ name }) => name).join(", ");
  const isCompared = options.against !== undefined || (job.run?.expected.length ?? 0) > 0;
  const fares = isCompared
    ? "gives the right results, within the tolerance (see --rtol and --atol)"
    : job.run
      ? "compiles and runs"
      : "compiles";
  return new NothingFailsError(
    `Nothing fails: ${job.name} ${fares} on ${where}. Check that the flags and the compiler's version are those that failed.`,
  );
}
