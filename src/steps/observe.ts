import { BAD_FLAG, NO_TARGET } from "../iree/messages.ts";
import { identityOf, likeness, type Failure } from "../oracle/failure.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Summary } from "../report/summary.ts";
import { NothingFailsError, UsageError } from "../system/errors.ts";
import { clip } from "../system/text.ts";
import type { Context } from "./context.ts";
import type { Target } from "./job.ts";

/** A distinct failure of the input. */
export interface Sighting {
  readonly failure: Failure;
  /** Where it is pursued: the first of `targets`. */
  readonly target: Target;
  readonly targets: string[];
  readonly seconds: number;
}

const EMPTY_MODULE = fromDocument({ text: '"builtin.module"() ({\n^bb0:\n}) : () -> ()\n' });

/** Tries the input on every target at once. */
export async function observe(
  context: Context,
): Promise<{ sightings: Sighting[]; targets: Summary["targets"] }> {
  const { job, tasks, emit } = context;
  emit({ type: "observing", targets: job.targets.map(({ name }) => name) });
  const outcomes = await Promise.all(job.targets.map((target) => tasks.track(observeOn(target, context))));

  const sightings: Sighting[] = [];
  for (const { target, outcome } of outcomes) {
    for (const failure of chosen(outcome, job.conditions.match)) {
      const known = sightings.find((each) => likeness(each.failure, failure) === "same");
      if (known) known.targets.push(target.name);
      else sightings.push({ failure, target, targets: [target.name], seconds: outcome.seconds });
    }
  }
  if (sightings.length === 0)
    throw nothingToReduce(
      context,
      outcomes.map(({ outcome }) => outcome),
    );
  return {
    sightings,
    targets: outcomes.map(({ target, outcome }) => ({
      name: target.name,
      failures: outcome.failures.map(({ message }) => message),
    })),
  };
}

async function observeOn(target: Target, context: Context): Promise<{ target: Target; outcome: Outcome }> {
  const { job, lab, deadline: signal, emit } = context;
  const outcome = await lab.attempt(target.setup, job.source, { ...job.conditions, signal });
  if (outcome.failures.length > 0) await refuseBadCommand(target, outcome, context);
  emit({
    type: "observed",
    target: target.name,
    failures: outcome.failures.map(({ message }) => message),
    seconds: outcome.seconds,
  });
  return { target, outcome };
}

/** A command that fails the same way with no model at all says nothing about the model. */
async function refuseBadCommand(
  { setup }: Target,
  outcome: Outcome,
  { job, lab, deadline: signal }: Context,
): Promise<void> {
  const empty = await lab.attempt(setup, EMPTY_MODULE, { ...job.conditions, signal, seconds: 60 });
  const shared =
    empty.matched &&
    outcome.failures.find((failure) => empty.failures.some((other) => likeness(failure, other) === "same"));
  if (shared && setup.isScript) {
    throw new UsageError(
      "The test script exits 0 for an empty module too, so it would accept anything. Make it exit 0 only when the failure shows.",
    );
  }
  if (shared) {
    const lines = outcome.output
      .split("\n")
      .filter((line) => BAD_FLAG.test(line) || line.includes("Did you mean"));
    const said = clip(lines.join("\n") || shared.details, 800).replace(/^/gm, "  ");
    throw new UsageError(
      `The command fails the same way on an empty module, so the fault is in the command, not the model:\n${said}\nCorrect the command and try again.`,
    );
  }
  const untargeted = outcome.failures.find(({ message }) => NO_TARGET.test(message));
  if (untargeted)
    throw new UsageError(
      `The command names no target ("${clip(untargeted.message, 80)}"). Add --target llvm-cpu before the '--', or the compiler's own flag.`,
    );
}

/** Sorted, because threads report errors in any order. */
function chosen({ failures, matched }: Outcome, match: RegExp | undefined): Failure[] {
  if (!matched) return [];
  const matching = failures.filter(({ message, details }) => match?.test(message) || match?.test(details));
  return (matching.length > 0 ? matching : failures).toSorted((a, b) =>
    identityOf(a) < identityOf(b) ? -1 : 1,
  );
}

function nothingToReduce({ job, options }: Context, outcomes: readonly Outcome[]): Error {
  const unmatched = outcomes.flatMap(({ failures }) => failures.map(({ message }) => `\n  ${message}`));
  if (unmatched.length > 0)
    return new NothingFailsError(
      `Nothing fails in a way that matches ${String(options.match)}. What does fail:${unmatched.join("")}`,
    );
  if (options.test !== undefined) {
    const said = outcomes[0]?.output.trim().split("\n").slice(-5).join("\n  ");
    return new NothingFailsError(
      `The test script rejects the input itself. It gets a file's path as its argument, and must exit 0 when that file still fails.${said ? ` It said:\n  ${said}` : ""}`,
    );
  }
  const where = job.targets.map(({ name }) => name).join(", ");
  return new NothingFailsError(
    `Nothing fails: ${job.name} compiles (${where}). Check that the flags and the compiler's version are those that failed.`,
  );
}
