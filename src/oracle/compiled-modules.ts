import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isFile } from "../system/files.ts";
import type { Outcome } from "./outcome.ts";

/** A module holds the program's weights, so only the latest few are kept. */
const MAX_KEPT = 8;

/** Keeps what the latest compiles have written, so that a program which is run on several inputs is compiled once. */
export class CompiledModules {
  private readonly outcomes = new Map<string, Outcome>();

  /** `folder` must be on the file system of the tests' own folders. */
  constructor(private readonly folder: string) {}

  /** Puts the module for `key` at `output`. If there is none yet, `compile` has to write it there. */
  async provide(key: string, output: string, compile: () => Promise<Outcome>): Promise<Outcome> {
    const { outcomes, folder } = this;
    const known = outcomes.get(key);
    if (known) linkSync(join(folder, key), output);
    const outcome = known ?? (await compile());
    if (outcomes.has(key) || outcome.failures.length > 0 || !isFile(output)) return outcome;
    linkSync(output, join(folder, key));
    outcomes.set(key, outcome);
    for (const old of [...outcomes.keys()].slice(0, -MAX_KEPT)) {
      outcomes.delete(old);
      rmSync(join(folder, old));
    }
    return outcome;
  }
}
