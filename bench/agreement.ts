/**
 * npm run bench:agreement -- PYTHON JOB...
 *
 * Does a framework, run on the MLIR, give the outputs that are stored beside it? Each job is a folder with a
 * `model.mlir` and a `run_module_io_flags.txt`, as iree-test-suites and `export_healthy.py` write them.
 */
import { basename, resolve } from "node:path";
import { prepare } from "../src/input/job.ts";
import { load } from "../src/input/load.ts";
import { planRun } from "../src/input/run.ts";
import type { FrameworkFinder } from "../src/toolchains/frameworks/finder.ts";
import { frameworkReference } from "../src/oracle/references/framework.ts";
import { table } from "../src/result/render/markdown.ts";
import { openSession } from "../src/session/session.ts";
import { messageOf } from "../src/system/errors.ts";
import { withScope } from "../src/system/scope.ts";
import { clip } from "../src/system/text.ts";
import { compare } from "../src/tensors/compare.ts";
import { typedLike } from "../src/tensors/tensor.ts";
import { NEWEST } from "./cases.ts";

const [python, ...folders] = process.argv.slice(2);
const COMMAND = ["iree-compile", "model.mlir", "--iree-input-demote-f64-to-f32=false"];

await withScope({}, async (scope) => {
  let frameworks: FrameworkFinder | undefined;

  async function disagreementIn(cwd: string): Promise<string | undefined> {
    const job = await prepare(
      { cwd, python, iree: NEWEST, command: COMMAND, run: "--flagfile=run_module_io_flags.txt" },
      scope,
    );
    const { runner } = await openSession(job, scope, { output: await scope.scratch.folder() });
    const { program, source } = await load(job, runner, scope.signal);
    const framework = program && (await (frameworks ??= job.frameworks).of(program));
    if (!framework) return "it has no op of a framework";
    const [{ pipeline }] = job.targets;
    const { call } = planRun(job.run!, program, pipeline[0].flags).plan!;
    const { outputs, error } = await (
      await frameworkReference(framework, pipeline, cwd)
    ).evaluate(runner, source, call, {});
    const stored = job.run!.command.expected;
    return (
      error ??
      outputs
        .map((output, i) => compare(output!, { own: typedLike(stored[i]!, output!) }, {}).mismatch?.headline)
        .find(Boolean)
    );
  }

  const rows: string[][] = [];
  for (const folder of folders) {
    const reason = await disagreementIn(resolve(folder)).catch(messageOf);
    if (reason !== undefined) rows.push([basename(folder), clip(reason.replace(/\s+/g, " "), 300)]);
  }
  if (rows.length > 0) console.log(`${table(["Job", "Why not"], rows)}\n`);
  console.log(`${folders.length - rows.length} of ${folders.length} agree.`);
});
