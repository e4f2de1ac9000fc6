import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { inputFile } from "../input/file.ts";
import type { Job } from "../input/job.ts";
import { load } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import { objectionTo } from "../input/trust.ts";
import { check } from "../oracle/check.ts";
import type { Finding } from "../oracle/config.ts";
import { limitsToShow } from "../oracle/candidate-limits.ts";
import type { StartingPoint } from "../reduce/reduce.ts";
import type { Session } from "../session/session.ts";
import { UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { parseFlags } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";
import { parseRunCommand } from "../toolchains/iree/run-command.ts";
import { withLocalPaths } from "../toolchains/paths.ts";
import { withFirstFlags } from "../toolchains/pipeline.ts";

/** The best case that an earlier run left in the result folder. The flags are as `summary.json` has them. */
export interface StoredCase {
  readonly path: string;
  readonly compile: readonly string[];
  readonly run?: readonly string[];
}

/** In case the failure is flaky. */
const TRIES = 5;

/** A start from the stored case in place of the input, if that case still shows the failure. */
export async function resumeFrom(
  stored: StoredCase,
  job: Job,
  { runner, scope }: Session,
  finding: Finding,
): Promise<StartingPoint | undefined> {
  const { failure, plan } = finding;
  // Stored outputs belong to the input's own values.
  if (!isFile(stored.path) || plan?.reference?.handlesAnyProgram === false) return undefined;
  // The stored file is replaced as the reduction goes on, and weights are read from where they were loaded.
  const path = join(await scope.scratch.folder(), basename(stored.path));
  await copyFile(stored.path, path);
  const flags = withLocalPaths(parseFlags(stored.compile), finding.pipeline[0].flags);
  // The folder may have come from someone else. Flags that need consent are not asked about: the input serves instead.
  const [{ tool, flags: given }] = finding.pipeline;
  const command = { program: tool.path, env: {}, flags };
  const found = { source: "", program: path, commands: [command], own: [{ ...command, flags: given }] };
  if (await objectionTo(found, job.lookup)) return undefined;
  const pipeline = withFirstFlags(finding.pipeline, flags);
  try {
    const input = await load(
      { ...job, input: await inputFile(job.input.name, path) },
      runner,
      scope.deadline,
    );
    const runCommand = parseRunCommand(
      quoteWords(stored.run ?? []),
      "the stored run flags",
      dirname(stored.path),
    );
    const run =
      plan &&
      planRun({ command: runCommand, tolerance: plan.tolerance }, input.program, flags, plan.reference);
    const test = { pipeline, source: input.source, ...run?.plan };
    const options = { ...limitsToShow(failure, job.limits), signal: scope.deadline, tries: TRIES };
    const { seen } = await check(runner, test, failure, options);
    if (seen)
      return {
        input,
        finding: {
          ...finding,
          ...run,
          pipeline,
          part: undefined,
          failure: { ...failure, locations: seen.locations },
        },
      };
  } catch (error) {
    // The stored files have been changed or removed, so the run starts from the input.
    if (!(error instanceof UsageError)) throw error;
  }
  return undefined;
}
