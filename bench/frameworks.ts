/**
 * npm run bench:frameworks -- [PYTHON]
 *
 * Compares what an evaluation by a framework costs with a compile and run, on each input and on its reproducer.
 */
import { join } from "node:path";
import { prepare } from "../src/input/job.ts";
import { load } from "../src/input/load.ts";
import { planRun } from "../src/input/run.ts";
import { shrink } from "../src/library.ts";
import type { ShrinkOptions } from "../src/options.ts";
import { execute } from "../src/oracle/execute.ts";
import { table } from "../src/result/render/markdown.ts";
import { openSession } from "../src/session/session.ts";
import { withScope } from "../src/system/scope.ts";
import { quoteWords } from "../src/system/shell.ts";
import { frameworkCases, inputOf } from "./cases.ts";
import { median } from "./tables.ts";

const RUNS = 5;
const [python] = process.argv.slice(2);

async function medianSeconds(work: () => Promise<unknown>): Promise<number> {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await work();
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}

const costOf = (options: ShrinkOptions): Promise<string> =>
  withScope({}, async (scope) => {
    const job = await prepare(options, scope);
    const { runner } = await openSession(job, scope, { output: await scope.scratch.folder() });
    const [{ pipeline, reference }] = job.targets;
    const { program, source } = await load(job, runner, scope.signal);
    const { call } = planRun(job.run!, program, pipeline[0].flags, reference).plan!;
    const own = await medianSeconds(() => execute(runner, pipeline, source, call, { readsOutputs: true }));
    const framework = await medianSeconds(async () => {
      const { error } = await reference!.evaluate(runner, source, call, {});
      if (error !== undefined) throw new Error(error);
    });
    return `${(1000 * framework).toFixed(0)} ms of ${(1000 * own).toFixed(0)} (${((100 * framework) / own).toFixed(1)}%)`;
  });

const rows: string[][] = [];
for (const subject of frameworkCases()) {
  const { name, release, compile, run = [], reference } = subject;
  await withScope({}, async ({ scratch }) => {
    const common = { iree: release, python, against: reference?.framework };
    const whole = {
      ...common,
      command: ["iree-compile", await inputOf(subject), ...compile],
      run: quoteWords(run),
    };
    const { folder, summary } = await shrink({ ...whole, output: await scratch.folder() });
    const [failure] = summary.failures;
    const command = ["iree-compile", "repro.mlir", ...failure.compile];
    const reduced = {
      ...common,
      command,
      run: quoteWords(failure.run ?? []),
      cwd: join(folder, failure.dir),
    };
    const ops = `${failure.ops.before} → ${failure.ops.after}`;
    rows.push([name, failure.reference?.compiler ?? "", ops, await costOf(whole), await costOf(reduced)]);
  });
}
console.log(table(["Case", "Reference", "Ops", "On the input", "On the reproducer"], rows));
