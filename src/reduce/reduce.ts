import { isParsed } from "../input/load.ts";
import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { withoutRunStage } from "../toolchains/pipeline.ts";
import { genericConfig, textConfig, type ReductionConfig, type Settings } from "./config.ts";
import { NotReproducedError, Reduction, type ReductionHooks } from "./reduction.ts";
import type { StartingPoint } from "../result/resume.ts";
import { withFirstStageApplied, withSimplerStages } from "./stages.ts";

/** A reduction that has run, in either form. */
export type FinishedReduction = Pick<Reduction<Module>, "state" | "retry">;

/** Reduces the generic form, or the text if there is no generic form that fails the same way. */
export async function reduceFailure(
  settings: Settings,
  session: Session,
  { finding, input }: StartingPoint,
  hooks: ReductionHooks,
): Promise<FinishedReduction> {
  const run = async <P extends Module>(
    config: ReductionConfig<P>,
    ownHooks = hooks,
  ): Promise<FinishedReduction | undefined> => {
    const reduction = new Reduction(config, session, ownHooks);
    try {
      await reduction.run();
    } catch (error) {
      if (error instanceof NotReproducedError) return undefined;
      throw error;
    }
    const { state } = reduction;
    if (withoutRunStage(config.pipeline).length === 1 || state.rate) return reduction;
    const simpler = await beforeDeadline(session.scope, () => withSimplerStages(config, state, session));
    if (simpler) return (await run({ ...simpler, notes: state.notes }, ownHooks)) ?? reduction;
    if (settings.passes.keep?.includes("flags")) return reduction;
    const folded = await beforeDeadline(session.scope, async () => {
      const later = await withFirstStageApplied(state, session);
      // It starts larger than the result so far, so its progress is not saved.
      return (
        later && run(await genericConfig(settings, session, later.finding, later.input), { jobs: hooks.jobs })
      );
    });
    return folded && countOps(folded.state.best.program) <= countOps(state.best.program) ? folded : reduction;
  };
  if (isParsed(input)) {
    const reduction = await run(await genericConfig(settings, session, finding, input));
    if (reduction) return reduction;
    session.notify("The generic form does not fail the same way. Reducing the text as it is.");
  }
  const reduction = await run(await textConfig(settings, session, finding, input));
  if (reduction) return reduction;
  session.runner.config.journal.discardStored();
  throw new EnvironmentError(
    `${input.name} failed once, but a copy of it never does. The failure is very rare, or depends on the file's name or place.`,
  );
}
