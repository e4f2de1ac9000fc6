import { isParsed, type LoadedInput } from "../input/load.ts";
import { countOps, type Module } from "../mlir-edit/module.ts";
import type { Finding } from "../oracle/config.ts";
import type { Session } from "../session/session.ts";
import { EnvironmentError } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { genericConfig, textConfig, type Settings } from "./config.ts";
import { Reduction, type ReductionHooks } from "./reduction.ts";
import { withFirstStageApplied } from "./stages.ts";

/** A reduction that has run, on the generic form or on text. */
export type FinishedReduction = Pick<Reduction<Module>, "state" | "retry">;

/** A failure, and the program to reduce it in. */
export interface StartingPoint {
  readonly finding: Finding;
  readonly input: LoadedInput;
}

/** Reduces the generic form, or the text if there is no generic form that fails the same way. */
export async function reduceFailure(
  settings: Settings,
  session: Session,
  { finding, input }: StartingPoint,
  hooks: ReductionHooks,
): Promise<FinishedReduction> {
  const generic =
    isParsed(input) &&
    (await new Reduction(await genericConfig(settings, session, finding, input), session, hooks).run());
  if (generic) return withFewerStages(generic, settings, session, hooks);
  if (isParsed(input))
    session.notify("The generic form does not fail the same way. Reducing the text as it is.");
  const text = await new Reduction(await textConfig(settings, session, finding, input), session, hooks).run();
  if (text) return text;
  session.runner.config.journal.discardStored();
  throw new EnvironmentError(
    `${input.name} failed once, but a copy of it never does. The failure is very rare, or depends on the file's name or place.`,
  );
}

/**
 * Tries to drop the first tool from a reproducer that pipes several tools together, by reducing that tool's output
 * against the remaining tools. The new reproducer is preferred unless it has more ops.
 */
async function withFewerStages(
  reduction: FinishedReduction,
  settings: Settings,
  session: Session,
  { jobs }: ReductionHooks,
): Promise<FinishedReduction> {
  const { state } = reduction;
  if (state.rate || settings.passes.keep?.includes("flags")) return reduction;
  const shorter = await beforeDeadline(session.scope, async () => {
    const later = await withFirstStageApplied(state, session);
    const config = later && (await genericConfig(settings, session, later.finding, later.input));
    // The first tool's output may be larger than the reproducer found so far, so the progress of reducing that output
    // is not saved over that reproducer.
    const reduced = config && (await new Reduction(config, session, { jobs }).run());
    return reduced && withFewerStages(reduced, settings, session, { jobs });
  });
  if (!shorter || countOps(shorter.state.best.program) > countOps(state.best.program)) return reduction;
  return {
    get state() {
      return { ...shorter.state, beforeStages: state.best.program };
    },
    retry: () => shorter.retry(),
  };
}
