import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Outcome } from "./outcome.ts";

/** The outcome of every finished call, one JSON line each, so that a run that was killed repeats none of them. */
export class Journal {
  private readonly outcomes = new Map<string, Outcome>();
  private readonly path?: string;

  /** Without a path it lasts only for this run. */
  constructor(path?: string, others: readonly string[] = []) {
    this.path = path;
    const files = [...others, path ?? ""].filter((file) => existsSync(file));
    for (const line of files.flatMap((file) => readFileSync(file, "utf8").split("\n"))) {
      try {
        this.outcomes.set(...(JSON.parse(line) as [string, Outcome]));
      } catch {
        // A kill can cut the last line short. That call is made again.
      }
    }
  }

  get size(): number {
    return this.outcomes.size;
  }

  recall(key: string): Outcome | undefined {
    return this.outcomes.get(key);
  }

  record(key: string, outcome: Outcome): void {
    const kept = { ...outcome, output: "" };
    this.outcomes.set(key, kept);
    if (this.path !== undefined) appendFileSync(this.path, `\n${JSON.stringify([key, kept])}`);
  }
}
