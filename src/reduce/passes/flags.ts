import { flag, valueOf } from "../../system/flags.ts";
import type { Case } from "../search/case.ts";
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
  description: "drop flags that do not matter, and passes that are given as flags",
  run: <P>(search: SearchView<P>, { isEssential }: PassContext): Promise<void> =>
    sweep(
      search,
      (best) => best.flags.filter((each) => !isEssential?.(each)),
      (chunk) => (best) => ({ ...best, flags: best.flags.filter((each) => !chunk.includes(each)) }),
    ),
};

export const pipeline = {
  name: "pipeline",
  description: "drop passes from --pass-pipeline, then the options of those that stay",
  async run<P>(search: SearchView<P>): Promise<void> {
    const entries = entriesOf(search.best);
    // Entries are compared by identity, because the same pass may be in a pipeline many times.
    const versions = new WeakMap([[search.best.flags, entries]]);
    const changing =
      (change: (current: readonly PipelineEntry[]) => PipelineEntry[]): Edit<P> =>
      (best) => {
        const next = change(versions.get(best.flags) ?? []);
        const candidate = withEntries(best, next);
        versions.set(candidate.flags, next);
        return next.length > 0 ? candidate : undefined;
      };
    const current = (best: Case<P>): PipelineEntry[] => versions.get(best.flags) ?? [];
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
  },
};

export const entriesOf = <P>({ flags }: Case<P>): PipelineEntry[] =>
  parsePipeline(valueOf(flags, PIPELINE_FLAG) ?? "");

export function withEntries<P>(testCase: Case<P>, entries: readonly PipelineEntry[]): Case<P> {
  return {
    ...testCase,
    flags: testCase.flags.map((each) =>
      each.name === PIPELINE_FLAG ? flag(PIPELINE_FLAG, printPipeline(entries)) : each,
    ),
  };
}
