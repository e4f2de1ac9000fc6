/** The audit runs a result's scripts as a maintainer would: in an empty folder that has only the filed files. */

import { copyFile, mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { isSameFailure, type Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Runner, RunOptions } from "../oracle/runner.ts";
import { hashFile, which } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import type { Variables } from "../system/process.ts";
import { quoteWords } from "../system/shell.ts";
import { generic } from "../toolchains/generic.ts";
import { keyOfPipeline, lastStageOf, runStageIn, type Pipeline } from "../toolchains/pipeline.ts";
import { benchmarkBeside } from "../toolchains/running.ts";
import { pathToStart, toolAt } from "../toolchains/tools.ts";
import { REPRO_FILE } from "./recipe.ts";

export interface Audit {
  readonly folder: string;
  /** The files of the folder that are in the zip. */
  readonly names: readonly string[];
  /** The tools, and the variables that the reader has to export. */
  readonly pipeline: Pipeline;
  readonly failure: Failure;
  /** The variables that tell the script of a slowdown where its reference is. */
  readonly variables?: Variables;
  /** The folder of the package `iree.compiler`, for a Python that lacks it. */
  readonly compilerPackage?: string;
  /** A program to put in the place of the reproducer. */
  readonly program?: Document;
}

/** A script gets this long beyond the limit of a test, to import a framework and to try a flaky failure many times. */
const EXTRA_SECONDS = 120;

/** Runs a script. `isShown` says whether it fails for the failure's own reason, and `error` is absent if it exits 0. */
export async function auditScript(
  runner: Runner,
  audit: Audit,
  [interpreter, script]: readonly [string, string],
  { seconds = Infinity, signal }: RunOptions,
): Promise<{ isShown: boolean; error?: string }> {
  const { folder, names, pipeline, failure, program } = audit;
  const options = { signal, seconds: seconds + EXTRA_SECONDS, maxBytes: Infinity };
  const hashes = await Promise.all(names.map((name) => hashFile(join(folder, name))));
  const key = hashOf(interpreter, script, program?.text ?? "", ...hashes, ...keyOfPipeline(pipeline));
  const { failures, matched } = await runner.remember(key, options, async () => {
    const outcome = await runInCopy(runner, audit, interpreter, script, options);
    const said = [outcome.output, ...outcome.failures.map(({ message }) => message)].join("\n");
    // IREE's Python API tells the compiler not to print the op of an error, so the key may lack the op's name.
    const seen = outcome.failures.flatMap((each) => [each, { ...each, key: `${each.key} (${failure.op})` }]);
    const isShown =
      seen.some((each) => isSameFailure(failure, each, "same-key")) ||
      !!rulesOf(failure).scriptShows?.test(said);
    return { ...outcome, matched: isShown };
  });
  return { isShown: failures.length > 0 && matched, error: failures[0]?.message };
}

function runInCopy(
  runner: Runner,
  { folder, names, pipeline, failure, program, compilerPackage, variables }: Audit,
  interpreter: string,
  script: string,
  options: RunOptions,
): Promise<Outcome> {
  const source = { key: "", bytes: 0, pathIn: () => Promise.resolve(script) };
  return runner.withProgram(source, options.signal, async (_, scratch) => {
    const [copy, tools] = [join(scratch, "unpacked"), join(scratch, "tools")];
    for (const each of [copy, tools]) await mkdir(each);
    for (const name of names) await copyFile(join(folder, name), join(copy, name));
    if (program) await writeDocument(join(copy, REPRO_FILE), program);

    const run = rulesOf(failure).isTimed ? runStageIn(pipeline) : undefined;
    const benchmark = run && (await benchmarkBeside(run));
    const stages = [
      ...pipeline,
      ...(lastStageOf(pipeline).comparedWith ?? []),
      ...(benchmark ? [benchmark] : []),
    ];
    for (const { tool } of stages) {
      const path = pathToStart(tool, runner.config.scope);
      // A runner finds its libraries through its own real path, so only a script needs a launcher instead of a link.
      await rm(join(tools, tool.name), { force: true });
      if (path === tool.path) await symlink(path, join(tools, tool.name));
      else
        await writeFile(join(tools, tool.name), `#!/bin/sh\nexec ${quoteWords([path])} "$@"\n`, {
          mode: 0o755,
        });
    }
    if (compilerPackage !== undefined) {
      await mkdir(join(tools, "iree"));
      await symlink(compilerPackage, join(tools, "iree/compiler"));
    }
    const exported = Object.fromEntries(stages.flatMap(({ tool }) => Object.entries(tool.env ?? {})));
    const env = {
      ...exported,
      ...variables,
      PATH: [tools, process.env.PATH].join(delimiter),
      IREE_TOOL_PATH: tools,
      ...(compilerPackage && { PYTHONPATH: tools }),
    };
    const toolchain = { ...generic, stageKind: failure.stage, argumentsFor: () => [interpreter, script] };
    const tool = { ...(await toolAt(which("env") ?? "/usr/bin/env")), env };
    return runner.runPipeline([{ toolchain, tool, flags: [] }], script, scratch, {
      ...options,
      cwd: copy,
    });
  });
}
