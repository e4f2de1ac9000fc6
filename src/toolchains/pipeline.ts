import { wordsOf, type Flag } from "../system/flags.ts";
import type { Toolchain } from "./toolchain.ts";
import type { Tool } from "./tools.ts";

/** A stage is one command. The flags leave out its input and output, because the toolchain knows where those go. */
export interface Stage {
  readonly toolchain: Toolchain;
  readonly tool: Tool;
  readonly flags: readonly Flag[];
  /** The last stage must print what this other pipeline prints for the same program. No other stage has this field. */
  readonly comparedWith?: Pipeline;
}

/**
 * The commands that are run on a program. The first stage reads the program, and each later stage reads what the one
 * before it wrote.
 */
export type Pipeline = readonly [Stage, ...Stage[]];

export const mapStages = ([first, ...rest]: Pipeline, change: (stage: Stage) => Stage): Pipeline => [
  change(first),
  ...rest.map(change),
];

/** Replaces the flags of the first stage, which are the flags that a reduction edits. */
export const withFirstFlags = ([first, ...rest]: Pipeline, flags: readonly Flag[]): Pipeline => [
  { ...first, flags },
  ...rest,
];

export const lastStageOf = (pipeline: Pipeline): Stage => pipeline.at(-1) ?? pipeline[0];

/** Returns the stages up to and including the one at `position`. */
export const upToStage = ([first, ...rest]: Pipeline, position: number): Pipeline => [
  first,
  ...rest.slice(0, position),
];

export const withStage = (pipeline: Pipeline, position: number, stage: Stage): Pipeline =>
  mapStages(pipeline, (each) => (each === pipeline[position] ? stage : each));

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

/** Returns the pipeline for each other target, with the quickest target first. */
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
  pipeline.flatMap(({ tool, flags, comparedWith }) => [
    tool.path,
    ...wordsOf(flags),
    ...Object.entries(tool.env ?? {}).flatMap(([name, value]) => [name, value ?? "\0unset"]),
    ...(comparedWith ? ["against", ...keyOfPipeline(comparedWith)] : []),
  ]);
