import { join } from "node:path";
import type { Job } from "../input/job.ts";
import { objectionTo } from "../input/trust.ts";
import { limitsToShow } from "../oracle/candidate-limits.ts";
import type { Finding } from "../oracle/config.ts";
import type { StartingPoint } from "../reduce/reduce.ts";
import type { Session } from "../session/session.ts";
import { UsageError } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { lastStageOf, type Pipeline } from "../toolchains/pipeline.ts";
import type { ToolLookup } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { loadReproducer, settingsOf, withOwnFiles, type StoredReproducer } from "./load.ts";
import { reopen, storedPipeline, type StoredPipeline } from "./reopen.ts";
import type { FailureSummary } from "./summary.ts";

/** Starts from the best case that an earlier run left, in place of the input, if that case still shows the failure. */
export async function resumeFrom(
  summary: FailureSummary,
  { input, limits, lookup }: Job,
  session: Session,
  finding: Finding,
): Promise<StartingPoint | undefined> {
  const { failure, plan } = finding;
  // Fixed expected outputs hold only for the original program, so they cannot confirm that the saved, smaller program
  // still fails. The reduction then starts again from the input.
  if (plan?.reference?.handlesAnyProgram === false) return undefined;
  if (!isFile(join(session.folder, summary.dir, REPRO_FILE))) return undefined;
  try {
    const stored = await withOwnTools(
      await loadReproducer(session.folder, summary),
      finding.pipeline,
      lookup,
    );
    const options = {
      lookup,
      limits: limitsToShow(failure, limits),
      reference: plan?.reference,
      wanted: failure,
    };
    const start = stored && (await reopen(stored.reproducer, { ...stored.found, ...options }, session));
    if (!start) return undefined;
    const { pipeline, plan: storedPlan, inputs } = start.finding;
    const located = { ...failure, locations: start.finding.failure.locations };
    return {
      input: { ...start.input, name: input.name },
      finding: {
        ...finding,
        pipeline,
        plan: storedPlan,
        inputs,
        part: undefined,
        failure: located,
        isResumed: true,
      },
    };
  } catch (error) {
    // The stored files have been changed or removed, so the run starts from the input.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/**
 * Returns the stored commands with the user's own tools and files. The folder may have come from someone else, so the
 * result is undefined if the commands would need the user's consent. The user is not asked, because the run can start
 * from the input instead.
 */
async function withOwnTools(
  loaded: StoredReproducer,
  pipeline: Pipeline,
  lookup: ToolLookup,
): Promise<{ reproducer: StoredReproducer; found: StoredPipeline } | undefined> {
  const stages = [...pipeline, ...(lastStageOf(pipeline).comparedWith ?? [])];
  const own = stages.map(({ tool, flags }) => ({ program: tool.name, env: tool.env ?? {}, flags }));
  const reproducer = { ...loaded, commands: withOwnFiles(loaded.commands, own) };
  const program = join(loaded.folder, REPRO_FILE);
  if (await objectionTo({ source: "", program, commands: settingsOf(reproducer.commands), own }, lookup))
    return undefined;
  const found = await storedPipeline(reproducer, (name) =>
    Promise.resolve(stages.find(({ tool }) => tool.name === name)?.tool),
  );
  return "missing" in found ? undefined : { reproducer, found };
}
