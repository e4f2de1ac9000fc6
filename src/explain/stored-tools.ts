/** This module finds the tools and the reference that a stored reproducer names, on the machine at hand. */
import { frameworkReference } from "../oracle/references/framework.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import { withTiming } from "../oracle/references/slowdown.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { StoredReproducer } from "../result/load.ts";
import { storedPipeline, toolsBeside, type ToolFinder } from "../result/reopen.ts";
import { which } from "../system/files.ts";
import type { FrameworkFinder } from "../toolchains/frameworks/finder.ts";
import { frameworkNamed } from "../toolchains/frameworks/frameworks.ts";
import type { Pipeline } from "../toolchains/pipeline.ts";
import {
  findTool,
  isIreeTool,
  isRelease,
  releaseIn,
  toolAt,
  versionOf,
  type Tool,
  type ToolLookup,
} from "../toolchains/tools.ts";

export const toolsFor =
  (compiler: Tool, known: readonly Tool[], lookup: ToolLookup): ToolFinder =>
  async (program) =>
    (await toolsBeside(compiler, known)(program)) ??
    (isIreeTool(program) ? findTool(program, lookup) : undefined);

/** Recreates the reference that the reproducer was compared with when it was made: a framework or other commands. */
export async function referenceOf(
  stored: StoredReproducer,
  pipeline: Pipeline,
  frameworks: FrameworkFinder,
  tools: readonly Tool[],
  lookup: ToolLookup,
): Promise<ValueReference | undefined> {
  const { reference, compiler: release, slowdown } = stored.summary;
  const framework = frameworkNamed(reference?.framework ?? "");
  if (framework)
    return withTiming(
      await frameworkReference(await frameworks.require(framework), pipeline, stored.folder),
      slowdown?.factor,
    );
  const [compile, run] = stored.commands.reference;
  if (!reference || !compile || !run) return undefined;
  const anyRelease = { ...lookup, iree: undefined };
  const tool =
    reference.compiler === release
      ? pipeline[0].tool
      : await toolFor(compile.program, reference.compiler, tools, anyRelease);
  const commands = { compiling: [compile], comparedWith: [], run, reference: [] } as const;
  const found =
    tool &&
    (await storedPipeline({ ...stored, commands }, (program) =>
      program === compile.program
        ? Promise.resolve({ ...tool, env: {} })
        : toolsFor(tool, tools, anyRelease)(program),
    ));
  return found && "pipeline" in found
    ? withTiming(pipelineReference(found.pipeline), slowdown?.factor)
    : undefined;
}

/**
 * Finds the tool to run a reproducer with. `--iree` decides if it is given. Otherwise a known tool or the tool on PATH
 * is used. An IREE tool must be of the reproducer's release, and that release is installed if neither is.
 */
export async function toolFor(
  name: string,
  release: string,
  known: readonly Tool[],
  lookup: ToolLookup,
): Promise<Tool | undefined> {
  if (lookup.iree !== undefined && isIreeTool(name)) return findTool(name, lookup);
  const path = which(name);
  const canInstall = isIreeTool(name) && isRelease(release);
  for (const tool of [...known.filter((each) => each.name === name), ...(path ? [await toolAt(path)] : [])])
    if (!canInstall || releaseIn(await versionOf(tool, lookup)) === release) return tool;
  return isIreeTool(name) ? findTool(name, { ...lookup, iree: canInstall ? release : undefined }) : undefined;
}
