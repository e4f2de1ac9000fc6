import { flag, valueOf } from "../../system/flags.ts";
import type { Case } from "../search/case.ts";
import { sweep, type Edit, type Proposals, type Setting } from "../search/pass.ts";
import { parsePipeline, PIPELINE_FLAG, printPipeline, type Step } from "../search/pass-pipeline.ts";

export const flags = {
  name: "flags",
  trait: "nearly-always-works" as const,
  description: "drop flags that do not matter, and passes that are given as flags",
  run: <P>(search: Proposals<P>, { isEssential }: Setting): Promise<void> =>
    sweep(
      search,
      (best) => best.flags.filter((each) => !isEssential?.(each)),
      (chunk) => (best) => ({ ...best, flags: best.flags.filter((each) => !chunk.includes(each)) }),
    ),
};

export const pipeline = {
  name: "pipeline",
  description: "drop passes from --pass-pipeline, then the options of those that stay",
  async run<P>(search: Proposals<P>): Promise<void> {
    const steps = stepsOf(search.best);
    // Steps are followed by identity, because the same pass may be in a pipeline many times.
    const versions = new WeakMap([[search.best.flags, steps]]);
    const changing =
      (change: (current: readonly Step[]) => Step[]): Edit<P> =>
      (best) => {
        const next = change(versions.get(best.flags) ?? []);
        const candidate = withSteps(best, next);
        versions.set(candidate.flags, next);
        return next.length > 0 ? candidate : undefined;
      };
    const current = (best: Case<P>): Step[] => versions.get(best.flags) ?? [];
    const bare = (step: Step): Step => ({ ...step, pass: step.pass.replace(/\{.*/s, "") });
    await sweep(search, current, (chunk) => changing((all) => all.filter((step) => !chunk.includes(step))));
    await sweep(
      search,
      (best) => current(best).filter(({ pass }) => pass.includes("{")),
      (chunk) => changing((all) => all.map((step) => (chunk.includes(step) ? bare(step) : step))),
    );
  },
};

export const stepsOf = <P>({ flags }: Case<P>): Step[] => parsePipeline(valueOf(flags, PIPELINE_FLAG) ?? "");

export function withSteps<P>(subject: Case<P>, steps: readonly Step[]): Case<P> {
  return {
    ...subject,
    flags: subject.flags.map((each) =>
      each.name === PIPELINE_FLAG ? flag(PIPELINE_FLAG, printPipeline(steps)) : each,
    ),
  };
}
