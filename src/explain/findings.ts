/** What a maintainer asks about a reproducer: where else does it fail, from which phase on, and on what CPU? */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Module } from "../mlir-edit/module.ts";
import { missesDevice } from "../observe/validate.ts";
import { otherTargets } from "../oracle/controls.ts";
import type { Outcome } from "../oracle/outcome.ts";
import type { Probe } from "../oracle/probe.ts";
import { attempt } from "../oracle/test-run.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Findings, TargetRow } from "../report/findings.ts";
import type { Context } from "../session/context.ts";
import { flag, valueOf } from "../system/flags.ts";
import { PHASES } from "../toolchains/iree/phases.ts";
import { DEFAULT_TARGETS, targetOf } from "../toolchains/iree/targets.ts";
import { isIreeCompile } from "../toolchains/tools.ts";

export async function investigate<P extends Module>(
  context: Context,
  probe: Probe<P>,
  best: Case<P>,
): Promise<Findings> {
  if (!isIreeCompile(probe.brief.setup.tool)) return { table: [] };
  const [table, phases] = await Promise.all([
    context.tasks.track(tableOf(probe, best)),
    context.tasks.track(tracePhases(context, probe, best)),
  ]);
  return { table, ...phases };
}

async function tableOf<P extends Module>(probe: Probe<P>, best: Case<P>): Promise<TargetRow[]> {
  const trial = probe.trialOf(best);
  const own = targetOf(best.flags) ?? "its own target";
  const others = otherTargets(trial.setup);
  const rowOf = (target: string, outcome: Outcome): TargetRow => {
    const [failure] = outcome.failures;
    if (missesDevice(outcome))
      return { target, result: "not tried", detail: "compiles, but there is no device to run it on" };
    if (!failure) return { target, result: "passes" };
    return probe.suspectIn(outcome)
      ? { target, result: "fails the same way" }
      : { target, result: "fails differently", detail: failure.message };
  };
  const rows = await Promise.all(
    others.map(async (setup) =>
      rowOf(
        targetOf(setup.flags) ?? "",
        await attempt(probe.lab, { ...trial, setup }, probe.brief.conditions),
      ),
    ),
  );
  const rank = ({ target }: TargetRow): number => (DEFAULT_TARGETS as readonly string[]).indexOf(target);
  const tied =
    others.length > 0
      ? []
      : DEFAULT_TARGETS.filter((target) => target !== own).map(
          (target) => ({ target, result: "not tried", detail: "a snapshot is tied to its target" }) as const,
        );
  return [{ target: own, result: "fails the same way" } as const, ...rows, ...tied].sort(
    (a, b) => rank(a) - rank(b),
  );
}

/** One compile dumps the program after each phase that it completes. The dumps also say what `host` stands for. */
async function tracePhases<P extends Module>(
  { lab, scratch }: Context,
  probe: Probe<P>,
  best: Case<P>,
): Promise<Omit<Findings, "table">> {
  const { wanted, conditions } = probe.brief;
  const usesHost = best.flags.some(({ value }) => value === "host");
  if (wanted.stage === "run" && !usesHost) return {};
  const { setup, source } = probe.trialOf(best);
  const dumps = await scratch.folder();
  const outcome = await lab.dump(setup, [flag("dump-compilation-phases-to", dumps)], source, conditions);

  const files = await readdir(dumps);
  const fileOf = (phase: string): string | undefined => files.find((name) => name.endsWith(`.${phase}.mlir`));
  const done = Math.max(
    PHASES.findLastIndex(fileOf),
    PHASES.findIndex((phase) => phase === valueOf(best.flags, "compile-from")),
  );
  const dump = usesHost ? PHASES.map(fileOf).findLast(Boolean) : undefined;
  const [, cpu, features] =
    /cpu = "([^"]*)", cpu_features = "([^"]*)"/.exec(
      dump ? await readFile(join(dumps, dump), "latin1") : "",
    ) ?? [];
  const isTraced =
    probe.suspectIn(outcome) !== undefined && valueOf(best.flags, "compile-mode") === undefined;
  return { phase: isTraced ? PHASES[done + 1] : undefined, host: usesHost ? { cpu, features } : undefined };
}
