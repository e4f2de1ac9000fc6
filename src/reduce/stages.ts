/** The search reduces the program and the flags of the first stage. This takes on the rest of a pipeline. */

import { loadWith, type ParsedInput } from "../input/load.ts";
import type { Module } from "../mlir-edit/module.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { blameIn } from "../oracle/blame.ts";
import { check } from "../oracle/check.ts";
import { testOf, type Finding } from "../oracle/config.ts";
import { FailureOracle, NO_RETRIES } from "../oracle/oracle.ts";
import { Printer } from "../oracle/printer.ts";
import { fromDocument } from "../oracle/source.ts";
import { sharedFlags } from "../oracle/references/printed-output.ts";
import type { Session } from "../session/session.ts";
import type { Flag } from "../system/flags.ts";
import { isNotLowered } from "../toolchains/iree/messages.ts";
import {
  lastStageOf,
  withFirstFlags,
  withoutRunStage,
  withStage,
  type Pipeline,
} from "../toolchains/pipeline.ts";
import type { ReductionConfig } from "./config.ts";
import type { ReductionState } from "./reduction.ts";
import { NO_BLAME, type Case, type Verdict } from "./search/case.ts";
import { Search } from "./search/search.ts";

/** A configuration that starts from the result of `state`, with fewer or simpler later stages. Undefined if there is none. */
export async function withSimplerStages<P extends Module>(
  config: ReductionConfig<P>,
  state: ReductionState,
  { runner, scope }: Session,
): Promise<ReductionConfig<P> | undefined> {
  const best = state.best as Case<P>;
  const verdictWith = (pipeline: Pipeline, signal = scope.deadline): Promise<Verdict> =>
    new FailureOracle(runner, { ...state.config, pipeline }).test(
      best,
      { parent: best, needsControl: false, signal },
      NO_RETRIES,
    );
  const given = withFirstFlags(state.config.pipeline, best.flags);
  const shared = sharedFlags(given);
  let pipeline = given;
  for (const stage of withoutRunStage(given).slice(1).reverse()) {
    const position = given.indexOf(stage);
    const without: Pipeline = [pipeline[0], ...pipeline.slice(1).toSpliced(position - 1, 1)];
    if (
      stage !== lastStageOf(withoutRunStage(given)) &&
      !stage.flags.some((each) => shared.has(each)) &&
      (await verdictWith(without)).kind === "same"
    ) {
      pipeline = without;
      continue;
    }
    const withOwn = ({ flags }: Case<P>): Pipeline => withStage(pipeline, position, { ...stage, flags });
    const search = new Search<P>(
      { ...best, flags: stage.flags },
      NO_BLAME,
      (candidate, { signal }) => verdictWith(withOwn(candidate), signal),
      {
        width: () => runner.config.pool.jobs,
        signal: scope.deadline,
      },
    );
    const isEssential = (each: Flag): boolean => shared.has(each) || !!stage.toolchain.isEssential?.(each);
    for (const pass of config.schedule.polish.filter(({ name }) => name === "flags" || name === "pipeline"))
      await pass.run(search, { isEssential });
    if (search.best.flags !== stage.flags) pipeline = withOwn(search.best);
  }
  return pipeline === given ? undefined : { ...config, start: best, blame: state.blame, pipeline };
}

/** The failure of the later stages alone, on what the first one makes of the result. Undefined if they do not show it. */
export async function withFirstStageApplied(
  { config, best }: ReductionState,
  { runner, scope }: Session,
): Promise<{ finding: Finding; input: Pick<ParsedInput, "program" | "style" | "printer"> } | undefined> {
  const { wanted, printer, plan } = config;
  const {
    pipeline: [first, next, ...rest],
    source,
  } = testOf(config, best);
  // A stage that rejects what was not lowered is not at fault. The one before it is.
  if (!next || !printer || plan || !first.toolchain.listPasses || isNotLowered(wanted.message))
    return undefined;
  const { program } = await loadWith(new Printer(runner, first), source, scope.deadline);
  if (!program || lastStageOf(config.pipeline).comparedWith) return undefined;
  const pipeline: Pipeline = [next, ...rest];
  const test = { pipeline, source: fromDocument(print(program, "plain")) };
  const { seen: failure, outcome } = await check(runner, test, wanted, {
    ...config.options,
    atLeast: "other-stack",
  });
  if (!failure) return undefined;
  const part = { program, blame: blameIn(failure, program, "plain") };
  return {
    finding: { failure, targets: [], pipeline, seconds: outcome.seconds, part },
    input: { program, style: "plain", printer },
  };
}
