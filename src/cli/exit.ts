import { CommanderError } from "commander";
import { EnvironmentError, NothingFailsError, UsageError } from "../system/errors.ts";

export const EXIT = {
  done: 0,
  couldNotFinish: 1,
  badUsage: 2,
  nothingFails: 3,
  newBugs: 4,
  interrupted: 130,
} as const;

class Interrupt extends Error {}

/**
 * Returns a signal that aborts on the first Ctrl-C, so that the run can save its work. A second Ctrl-C exits at once.
 */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () =>
      controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort(new Interrupt()),
    );
  }
  return controller.signal;
}

/** Tells the user what went wrong, and returns the exit status for it. */
export function reportError(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badUsage;
  const [status, message] = classify(error);
  // A pass is an answer, so it lacks the prefix that marks an error.
  process.stderr.write(`${status === EXIT.nothingFails ? "" : "mlir-shrink: "}${message}\n`);
  return status;
}

function classify(error: unknown): [status: number, message: string] {
  if (error instanceof Interrupt)
    return [
      EXIT.interrupted,
      "Interrupted. Any reproducer found so far is in the result folder. Run the same command to go on.",
    ];
  if (error instanceof UsageError) return [EXIT.badUsage, error.message];
  if (error instanceof NothingFailsError) return [EXIT.nothingFails, error.message];
  if (error instanceof EnvironmentError) return [EXIT.couldNotFinish, error.message];
  return [
    EXIT.couldNotFinish,
    `Internal error. Please report it.\n${error instanceof Error ? error.stack : String(error)}`,
  ];
}
