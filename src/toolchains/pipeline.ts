import { wordsOf, type Flag } from "../system/flags.ts";
import { quoteWords } from "../system/shell.ts";
import type { Toolchain } from "./toolchain.ts";
import type { Tool } from "./tools.ts";

const SECRET_NAME = /token|secret|key|passw|pwd|pass$|auth|cred|cookie|session|license|user|host|url/i;

/** One command. Its input and output are not among the flags: the toolchain knows where they go. */
export interface Stage {
  readonly toolchain: Toolchain;
  readonly tool: Tool;
  readonly flags: readonly Flag[];
}

/** What is done with a program. The first stage reads it, and each later one reads what the one before it wrote. */
export type Pipeline = readonly [Stage, ...Stage[]];

export const mapStages = ([first, ...rest]: Pipeline, change: (stage: Stage) => Stage): Pipeline => [
  change(first),
  ...rest.map(change),
];

/** A reduction edits the flags of the first stage. */
export const withFirstFlags = ([first, ...rest]: Pipeline, flags: readonly Flag[]): Pipeline => [
  { ...first, flags },
  ...rest,
];

export const runStageIn = (pipeline: Pipeline): Stage | undefined =>
  pipeline.find(({ toolchain }) => toolchain.stageKind === "run");

export const withoutRunStage = ([first, ...rest]: Pipeline): Pipeline => [
  first,
  ...rest.filter(({ toolchain }) => toolchain.stageKind !== "run"),
];

/** Adds flags to the stage that runs the program, if there is one. */
export const withRunFlags = (pipeline: Pipeline, flags: readonly Flag[]): Pipeline =>
  mapStages(pipeline, (stage) =>
    stage.toolchain.stageKind === "run" ? { ...stage, flags: [...stage.flags, ...flags] } : stage,
  );

export const targetIn = ([{ toolchain, flags }]: Pipeline): string | undefined => toolchain.targetOf?.(flags);

export const onTarget = (pipeline: Pipeline, target: string): Pipeline =>
  mapStages(pipeline, (stage) => ({
    ...stage,
    flags: stage.toolchain.withTarget?.(stage.flags, target) ?? stage.flags,
  }));

/** The quickest first. */
export function onOtherTargets(pipeline: Pipeline): Pipeline[] {
  const [{ toolchain, flags }] = pipeline;
  return (toolchain.otherTargets?.(flags) ?? []).map((target) => onTarget(pipeline, target));
}

/** The pipelines that may pass on a program on which this one fails, the most similar first. */
export function controlsFor(pipeline: Pipeline): Pipeline[] {
  const sameTarget = pipeline.flatMap((stage) =>
    (stage.toolchain.controls?.(stage.flags) ?? []).map((flags) =>
      mapStages(pipeline, (each) => (each === stage ? { ...stage, flags } : each)),
    ),
  );
  return [...sameTarget, ...onOtherTargets(pipeline)];
}

/** All that tells two pipelines apart, for a cache key. */
export const keyOfPipeline = (pipeline: Pipeline): string[] =>
  pipeline.flatMap(({ tool, flags }) => [
    tool.path,
    ...wordsOf(flags),
    ...Object.entries(tool.env ?? {}).flat(),
  ]);

/** One shell command for each stage. A stage that is not the last writes `between`. */
export function commandLines(pipeline: Pipeline, input: string, between: string): string[] {
  const outputs = pipeline.map((_, i) => (i === pipeline.length - 1 ? "/dev/null" : `${between}${i || ""}`));
  return pipeline.map(({ toolchain, tool: { name, env = {} }, flags }, i) => {
    const variables = Object.entries(env).map(([variable, value]) => assignment(variable, value));
    const words = toolchain.argumentsFor(flags, outputs[i - 1] ?? input, outputs[i] ?? "");
    return [...(variables.length > 0 ? ["env", ...variables] : []), quoteWords([name, ...words])].join(" ");
  });
}

/** Commands are published, so a value that may be a secret or a local path is left to the reader's environment. */
function assignment(name: string, value: string): string {
  const isPlainSetting = /^[\w.,=:+ -]*$/.test(value) && !/\w{20}/.test(value) && !SECRET_NAME.test(name);
  return `${name}=${isPlainSetting ? quoteWords([value]) : `"\${${name}:?}"`}`;
}
