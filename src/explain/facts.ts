/**
 * This module answers what a maintainer asks about a reproducer: on which other targets it fails, in which phase, and
 * in which dispatch.
 */

import { countOps } from "../mlir-edit/module.ts";
import { check, judge, triesFor } from "../oracle/check.ts";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { frameworkReference } from "../oracle/references/framework.ts";
import type { Runner } from "../oracle/runner.ts";
import { FRAMEWORK_SECONDS, frameworkCallOf } from "../reduce/refinements/framework.ts";
import type { Settings } from "../reduce/config.ts";
import type { ReductionHooks, ReductionState } from "../reduce/reduction.ts";
import { isGeneric } from "../reduce/search/case.ts";
import { SMALL_PROGRAM } from "../reduce/search/size.ts";
import type { TargetRow } from "../result/details.ts";
import type { FilingFacts, PythonReproducer, SecondOpinion } from "../result/facts.ts";
import type { Session } from "../session/session.ts";
import { beforeDeadline } from "../system/scope.ts";
import { DEFAULT_TARGETS } from "../toolchains/index.ts";
import { onOtherTargets, runStageIn, targetIn, type Pipeline } from "../toolchains/pipeline.ts";
import type { PhaseFacts } from "../toolchains/toolchain.ts";
import { failingDispatch } from "./dispatch.ts";
import { compileForDump } from "./dump.ts";
import { failingLlvmIr } from "./llvm-ir.ts";
import { findPrecisionLoss } from "./precision.ts";

/** Gathers the facts for an issue. A fact that is not found before the deadline is left out. */
export async function gatherFacts(
  settings: Settings,
  session: Session,
  state: ReductionState,
  hooks: ReductionHooks,
): Promise<FilingFacts> {
  const { scope, runner } = session;
  const run = runStageIn(state.config.pipeline);
  const phase = beforeDeadline(scope, () => findPhase(runner, state));
  const [targets = [], phases, llvmIr, sides, dispatch, python, precisionLoss, secondOpinion, device] =
    await Promise.all([
      beforeDeadline(scope, () => tryOtherTargets(runner, state)),
      phase,
      beforeDeadline(scope, async () => failingLlvmIr(runner, state, await phase)),
      beforeDeadline(scope, () => describeSides(runner, state)),
      beforeDeadline(scope, () => failingDispatch(settings, session, state, hooks)),
      inFramework(settings, session, state),
      beforeDeadline(scope, () => findPrecisionLoss(runner, state)),
      beforeDeadline(scope, () => askFramework(settings, runner, state)),
      beforeDeadline(scope, async () => run?.toolchain.describeDevice?.(run.tool, run.flags, runner.config)),
    ]);
  return { targets, ...phases, llvmIr, sides, dispatch, python, precisionLoss, secondOpinion, device };
}

const TARGET_RESULTS = {
  same: "fails the same way",
  different: "fails differently",
  passes: "passes",
  inconclusive: "not tried",
} as const;

async function tryOtherTargets(runner: Runner, { config, best, rate }: ReductionState): Promise<TargetRow[]> {
  // Another target's time says nothing about a slowdown on this one.
  if (!config.pipeline[0].toolchain.otherTargets || rulesOf(config.wanted).isTimed) return [];
  const test = testOf(config, best);
  const own: TargetRow = {
    target: targetIn(test.pipeline) ?? "its own target",
    result: "fails the same way",
  };
  const tries = triesFor({ rate });
  const tryOn = async (pipeline: Pipeline): Promise<TargetRow> => {
    const options = { ...config.options, tries, atLeast: "other-stack" } as const;
    const { verdict, reason } = await check(runner, { ...test, pipeline }, config.wanted, options);
    const detail = verdict === "passes" && rate ? `in ${tries} runs` : reason;
    return { target: targetIn(pipeline) ?? "", result: TARGET_RESULTS[verdict], detail };
  };
  const tried = await Promise.all(onOtherTargets(test.pipeline).map(tryOn));
  const untried = DEFAULT_TARGETS.filter((target) => target !== own.target).map((target): TargetRow => ({
    target,
    result: "not tried",
    detail: "a snapshot is tied to its target",
  }));
  const rank = ({ target }: TargetRow): number => DEFAULT_TARGETS.indexOf(target);
  return [own, ...(tried.length > 0 ? tried : untried)].sort((a, b) => rank(a) - rank(b));
}

async function findPhase(runner: Runner, state: ReductionState): Promise<PhaseFacts | undefined> {
  const { config, best } = state;
  const { phaseDump } = config.pipeline[0].toolchain;
  if (!phaseDump || (config.wanted.stage === "run" && !phaseDump.usesHost(best.flags))) return undefined;
  const { folder, outcome } = await compileForDump(runner, state, phaseDump);
  const { phase, host } = await phaseDump.read(folder, best.flags);
  return { phase: judge(outcome, config.wanted).seen && phase, host };
}

/** For a slowdown, this names the dispatches that each side makes. */
async function describeSides(runner: Runner, state: ReductionState): Promise<FilingFacts["sides"]> {
  const { wanted, pipeline, plan } = state.config;
  if (!rulesOf(wanted).isTimed) return undefined;
  const dispatchesOf = async (side?: Pipeline): Promise<string[] | undefined> => {
    const dump = side?.[0].toolchain.dispatchDump;
    const compiled = dump && (await compileForDump(runner, state, dump, side));
    return compiled?.outcome.failures.length === 0 ? dump?.namesIn(compiled.folder) : undefined;
  };
  const [dispatches, referenceDispatches] = await Promise.all(
    [pipeline, plan?.reference?.pipeline].map(dispatchesOf),
  );
  return { dispatches, referenceDispatches };
}

async function askFramework(
  { frameworks }: Settings,
  runner: Runner,
  { config, best }: ReductionState,
): Promise<SecondOpinion | undefined> {
  const hasOtherReference = rulesOf(config.wanted).comparesResults && !config.plan?.reference?.framework;
  const process = hasOtherReference && isGeneric(best) && (await frameworks.of(best.program));
  if (!process) return undefined;
  const test = testOf(config, best);
  const reference = await frameworkReference(process, test.pipeline, runner.config.cwd);
  const options = { ...config.options, atLeast: "same-key" } as const;
  const { verdict, seen } = await check(
    runner,
    { ...test, reference, tolerance: {} },
    config.wanted,
    options,
  );
  const { framework } = reference;
  return framework && (seen || verdict === "passes") ? { framework, details: seen?.details } : undefined;
}

/** The script of a slowdown cannot run without the framework's side, so that is written even once the budget is spent. */
async function inFramework(
  settings: Settings,
  { runner, scope }: Session,
  { config, best }: ReductionState,
): Promise<PythonReproducer | undefined> {
  const { isTimed } = rulesOf(config.wanted);
  const write = async (signal?: AbortSignal): Promise<PythonReproducer | undefined> => {
    const call = frameworkCallOf(config, best, runner.config.cwd);
    const process =
      call && countOps(call.program) <= SMALL_PROGRAM && (await settings.frameworks.of(call.program));
    if (!process) return undefined;
    const exported = await process.export(call, { signal, seconds: FRAMEWORK_SECONDS }, isTimed);
    const framework = { framework: process.framework.name, version: await process.version() };
    return "error" in exported ? undefined : { ...exported, framework, call, path: process.python };
  };
  if (isTimed) return config.plan?.reference?.framework && write();
  return beforeDeadline(scope, () => write(scope.deadline));
}
