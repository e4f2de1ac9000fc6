import { flag, valueOf, type Flag } from "../../system/flags.ts";
import { stageFlagsOf, withStageFlags, type Case } from "../search/case.ts";
import {
  parsePipeline,
  passName,
  PIPELINE_FLAG,
  printPipeline,
  type PipelineEntry,
} from "../search/pass-pipeline.ts";
import { sweep, type Edit, type PassContext, type SearchView } from "../search/pass.ts";

export const flags = {
  name: "flags",
  scheduling: "nearly-always-works" as const,
  description: "drop flags and stages that do not matter, and passes that are given as flags",
  async run<P>(search: SearchView<P>, { isEssential, canDropStage }: PassContext): Promise<void> {
    await sweep(
      search,
      (best) => stagesLeftIn(best).filter((position) => canDropStage?.(position)),
      (chunk) => (best) => ({
        ...best,
        laterFlags: best.laterFlags?.map((own, i) => (chunk.includes(i + 1) ? undefined : own)),
      }),
    );
    await sweep(
      search,
      (best) => stageFlagsOf(best).flatMap((own = []) => own.filter((each) => !isEssential?.(each))),
      (chunk) => (best) => {
        const without = (own: readonly Flag[]): Flag[] => own.filter((each) => !chunk.includes(each));
        return {
          ...best,
          flags: without(best.flags),
          laterFlags: best.laterFlags?.map((own) => own && without(own)),
        };
      },
    );
  },
};

export const pipeline = {
  name: "pipeline",
  description: "drop passes from --pass-pipeline, then the options of those that stay",
  async run<P>(search: SearchView<P>): Promise<void> {
    for (const position of stagesLeftIn(search.best)) await reducePassPipeline(search, position);
  },
};

const stagesLeftIn = <P>(testCase: Case<P>): number[] =>
  stageFlagsOf(testCase).flatMap((own, position) => (own ? position : []));

const flagsAt = <P>(testCase: Case<P>, position: number): readonly Flag[] =>
  stageFlagsOf(testCase)[position] ?? [];

async function reducePassPipeline<P>(search: SearchView<P>, position: number): Promise<void> {
  // Entries are compared by identity, because the same pass may be in a pipeline many times.
  const versions = new WeakMap([[flagsAt(search.best, position), entriesOf(search.best, position)]]);
  const current = (best: Case<P>): PipelineEntry[] => versions.get(flagsAt(best, position)) ?? [];
  const changing =
    (change: (entries: readonly PipelineEntry[]) => PipelineEntry[]): Edit<P> =>
    (best) => {
      const next = change(current(best));
      const candidate = withEntries(best, next, position);
      versions.set(flagsAt(candidate, position), next);
      return next.length > 0 ? candidate : undefined;
    };
  const bare = (entry: PipelineEntry): PipelineEntry => ({
    ...entry,
    pass: passName(entry.pass),
  });
  await sweep(search, current, (chunk) => changing((all) => all.filter((entry) => !chunk.includes(entry))));
  await sweep(
    search,
    (best) => current(best).filter(({ pass }) => pass.includes("{")),
    (chunk) => changing((all) => all.map((entry) => (chunk.includes(entry) ? bare(entry) : entry))),
  );
}

/** Returns the passes in the `--pass-pipeline` of the stage at this position. */
export const entriesOf = <P>(testCase: Case<P>, position = 0): PipelineEntry[] =>
  parsePipeline(valueOf(flagsAt(testCase, position), PIPELINE_FLAG) ?? "");

export function withEntries<P>(testCase: Case<P>, entries: readonly PipelineEntry[], position = 0): Case<P> {
  const changed = flagsAt(testCase, position).map((each) =>
    each.name === PIPELINE_FLAG ? flag(PIPELINE_FLAG, printPipeline(entries)) : each,
  );
  return withStageFlags(testCase, position, changed);
}
