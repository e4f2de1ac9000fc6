import { isParsed } from "../input/load.ts";
import type { Module } from "../mlir-edit/module.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError } from "../system/errors.ts";
import { genericConfig, textConfig, type ReductionConfig, type Settings } from "./config.ts";
import { NotReproducedError, Reduction, type ReductionHooks } from "./reduction.ts";
import type { StartingPoint } from "./resume.ts";

/** A reduction that has run, in either form. */
export type FinishedReduction = Pick<Reduction<Module>, "state" | "retry">;

/** Reduces the generic form, or the text if there is no generic form that fails the same way. */
export async function reduceFailure(
  settings: Settings,
  session: Session,
  { observed, input }: StartingPoint,
  hooks: ReductionHooks,
): Promise<FinishedReduction> {
  const run = async <P extends Module>(
    config: ReductionConfig<P>,
  ): Promise<FinishedReduction | undefined> => {
    const reduction = new Reduction(config, session, hooks);
    try {
      await reduction.run();
      return reduction;
    } catch (error) {
      if (error instanceof NotReproducedError) return undefined;
      throw error;
    }
  };
  if (isParsed(input)) {
    const reduction = await run(await genericConfig(settings, session, observed, input));
    if (reduction) return reduction;
    session.notify("The generic form does not fail the same way. Reducing the text as it is.");
  }
  const reduction = await run(await textConfig(settings, session, observed, input));
  if (reduction) return reduction;
  session.runner.config.journal.discardStored();
  throw new EnvironmentError(
    `${input.name} failed once, but a copy of it never does. The failure is very rare, or depends on the file's name or place.`,
  );
}
