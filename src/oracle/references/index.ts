import { FrameworkFinder } from "../../toolchains/frameworks/finder.ts";
import { frameworkNamed, FRAMEWORKS, type Framework } from "../../toolchains/frameworks/frameworks.ts";
import { withRunStage, type RunCommand } from "../../toolchains/running.ts";
import type { ValueReference } from "./values.ts";
import { parseCommand } from "../../toolchains/command-line.ts";
import { stageOf } from "../../toolchains/index.ts";
import { onTarget, withoutRunStage, type Pipeline } from "../../toolchains/pipeline.ts";
import { findTool, releaseIn, versionOf, type ToolLookup } from "../../toolchains/tools.ts";
import { frameworkReference } from "./framework.ts";
import { pipelineReference } from "./pipeline.ts";

/** What a reference can be built from: the failing commands, and `--against-run` if it was given. */
interface Request {
  readonly pipeline: Pipeline;
  readonly run: RunCommand;
  readonly againstRun?: RunCommand;
  readonly isTimed?: boolean;
  readonly lookup: ToolLookup;
  readonly frameworks: FrameworkFinder;
}

/**
 * Maps the value of `--against` to a kind of reference. The first pattern that matches is used. A value that matches
 * none is taken as flags or as a whole command.
 */
const REFERENCES: readonly (readonly [
  RegExp,
  (against: string, request: Request) => Promise<ValueReference>,
])[] = [
  [new RegExp(`^(${FRAMEWORKS.map(({ name }) => name).join("|")})$`), framework],
  [/^(?!iree-)[a-z][\w-]*$/, otherTarget],
  [/^\d[\d.rc]*$/, otherRelease],
];

export function referenceFor(against: string, request: Request): Promise<ValueReference> {
  const [, create = otherCommand] = REFERENCES.find(([pattern]) => pattern.test(against)) ?? [];
  return create(against, request);
}

async function framework(name: string, { pipeline, frameworks, lookup }: Request): Promise<ValueReference> {
  return frameworkReference(
    await frameworks.require(frameworkNamed(name) as Framework),
    pipeline,
    lookup.cwd,
  );
}

async function otherTarget(
  target: string,
  { pipeline, run, againstRun, isTimed, lookup }: Request,
): Promise<ValueReference> {
  const other = onTarget(pipeline, target);
  // For timing, the user's device is kept if it suits the other target, because it decides the number of threads.
  const command = againstRun ?? (isTimed ? run : undefined);
  return pipelineReference(
    command ? await withRunStage(withoutRunStage(other), command, !againstRun, lookup) : other,
  );
}

async function otherRelease(release: string, request: Request): Promise<ValueReference> {
  const { pipeline, run, againstRun, lookup } = request;
  const tool = await findTool("iree-compile", { ...lookup, iree: release });
  const command = againstRun ?? { ...run, program: "iree-run-module" };
  return withRelease(await withRunStage([stageOf(tool, pipeline[0].flags)], command, false, lookup), request);
}

async function otherCommand(line: string, request: Request): Promise<ValueReference> {
  const { pipeline, run, againstRun, lookup } = request;
  const { program, flags, env } = parseCommand(
    [line.startsWith("-") ? `iree-compile ${line}` : line],
    lookup.cwd,
  );
  const isSameTool = program === "iree-compile" || program === pipeline[0].tool.name;
  const tool = { ...(isSameTool ? pipeline[0].tool : await findTool(program, lookup)), env };
  const command = againstRun ?? (isSameTool ? run : { ...run, program: "iree-run-module" });
  return withRelease(await withRunStage([stageOf(tool, flags)], command, !againstRun, lookup), request);
}

async function withRelease(other: Pipeline, { pipeline, lookup }: Request): Promise<ValueReference> {
  const [{ tool }] = other;
  if (tool.path === pipeline[0].tool.path) return pipelineReference(other);
  return pipelineReference(other, releaseIn(await versionOf(tool, lookup)) ?? "unknown");
}
