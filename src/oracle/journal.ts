import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { unlessAborted } from "../system/scope.ts";
import { isReusableWith, type Limits, type Outcome } from "./outcome.ts";

/** Says which known outcomes will do. */
interface Wanted extends Limits {
  readonly signal?: AbortSignal;
  readonly mayRecall?: boolean;
  readonly mayBeProvisional?: boolean;
}

/** The outcome of every finished test, one JSON line each, so that a run that was killed repeats none of them. */
export class Journal {
  private readonly outcomes = new Map<string, Outcome>();
  private readonly running = new Map<string, Promise<unknown>>();

  /**
   * The journal is written to `path`, if one is given. Outcomes are first loaded from that file and from the journals
   * in `others`.
   */
  constructor(
    private readonly path?: string,
    private readonly others: readonly string[] = [],
  ) {
    const files = [...others, path ?? ""].filter((file) => existsSync(file));
    for (const line of files.flatMap((file) => readFileSync(file, "utf8").split("\n"))) {
      try {
        this.outcomes.set(...(JSON.parse(line) as [string, Outcome]));
      } catch {
        // A killed run can leave its last line incomplete. The line is skipped, so its test is run again.
      }
    }
  }

  get size(): number {
    return this.outcomes.size;
  }

  /** Runs the test, unless its outcome is known and holds under these limits. */
  async remember(
    key: string,
    { signal, mayRecall, mayBeProvisional, ...limits }: Wanted,
    test: () => Promise<Outcome>,
  ): Promise<Outcome> {
    // Reductions and tests run in parallel, so the same test may already be running for another caller. Its outcome is
    // awaited and reused, so that the test does not run twice.
    for (let other; (other = this.running.get(key));) await unlessAborted(other, signal);
    const known = this.outcomes.get(key);
    const isSure = (mayRecall || !known?.isRecalled) && (mayBeProvisional || !known?.isProvisional);
    if (known && isSure && isReusableWith(known, limits)) return known;
    const outcome = test()
      .then((fresh) => this.record(key, fresh))
      .finally(() => this.running.delete(key));
    this.running.set(key, Promise.allSettled([outcome]));
    return outcome;
  }

  /**
   * Deletes the stored journals, so that the next run tests everything again. A flaky failure needs this, because its
   * stored outcomes may be due to chance.
   */
  discardStored(): void {
    for (const file of [...this.others, this.path ?? []].flat()) rmSync(file, { force: true });
  }

  private record(key: string, outcome: Outcome): Outcome {
    // Timings that have decided nothing may do so once the machine is quieter.
    if (outcome.undecided !== undefined) return outcome;
    const kept = { ...outcome, output: "" };
    this.outcomes.set(key, kept);
    if (this.path !== undefined) appendFileSync(this.path, `\n${JSON.stringify([key, kept])}`);
    return outcome;
  }
}
