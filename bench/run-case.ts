/** Reduces one case of the corpus, and checks the result. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { compileFlags, inputOf, NEWEST, readCase, type Case } from "./cases.ts";
import { countOps, passesOnNewest, showsBug } from "./check.ts";
import { argumentsFor, oneFailure, shrink, type Reduction } from "./measure.ts";

interface Reproducer {
  dir: string;
  ops: number;
  /** Whether it passes on the newest release. Absent unless the input does. */
  isFixed?: boolean;
}

/** All that was measured on one case. */
export interface Row {
  subject: Case;
  inputBytes: number;
  /** The seconds of one failure. */
  yardstick: number;
  reduction: Reduction;
  /** For each bug, the smallest reproducer that the independent check accepts. */
  reproducers: (Reproducer | undefined)[];
}

export async function runCase(name: string, output: string, flags: readonly string[] = []): Promise<Row> {
  const subject = readCase(name);
  const input = await inputOf(subject);
  const args = await argumentsFor(subject, input);
  const yardstick = await oneFailure(subject, input);
  const reduction = await shrink([...flags, ...args], output);

  const reproducers: Row["reproducers"] = [];
  for (const bug of subject.bugs) {
    const commands = { ...subject, compile: compileFlags(subject, bug) };
    const isInputFixed = subject.release !== NEWEST && (await passesOnNewest(subject, bug, input, commands));
    const found = [];
    for (const failure of reduction.summary.failures) {
      const program = join(output, failure.dir, "repro.mlir");
      if (await showsBug(subject, bug, program, failure))
        found.push({
          dir: failure.dir,
          ops: (await countOps(subject.release, program)) ?? Infinity,
          isFixed: isInputFixed ? await passesOnNewest(subject, bug, program, failure) : undefined,
        });
    }
    reproducers.push(found.sort((a, b) => a.ops - b.ops)[0]);
  }
  return { subject, inputBytes: statSync(input).size, yardstick, reduction, reproducers };
}
