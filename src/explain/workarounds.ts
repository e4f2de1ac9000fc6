/**
 * This module looks for a flag or a release with which the reproducer passes, and tries the best on the whole input.
 */
import { planRun } from "../input/run.ts";
import { indexesByData } from "../mlir-edit/ir/semantics.ts";
import { check, type Checked } from "../oracle/check.ts";
import { testOf } from "../oracle/config.ts";
import { frameworkReference } from "../oracle/references/framework.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import type { Test } from "../oracle/test.ts";
import { frameworkCallOf } from "../reduce/refinements/framework.ts";
import type { Explanation, Workaround } from "../result/summary.ts";
import { hasDynamicSize } from "../rewrite/samples.ts";
import { EnvironmentError, UsageError } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { lacksDevice } from "../toolchains/messages.ts";
import { mapStages, onOtherTargets, type Pipeline } from "../toolchains/pipeline.ts";
import { compareReleases, listReleases } from "../toolchains/releases.ts";
import { parseRunCommand, withRunStage } from "../toolchains/running.ts";
import type { Setting } from "../toolchains/toolchain.ts";
import { findTool, isIreeTool, isRelease, siblingOf } from "../toolchains/tools.ts";
import { withSettings, workingFlags } from "./flag-search.ts";
import { verdictOn, type OpenReproducer } from "./open-reproducer.ts";
import { tryOnInput, type WholeInput } from "./whole-input.ts";

/** The search stops after the round in which this many flags have made the reproducer pass. */
const ENOUGH = 5;
/** Trying a flag on the whole input is a full compile, so that stops once this many flags have passed. */
const ENOUGH_ON_INPUT = 2;

interface Candidate {
  readonly description: Pick<Workaround, "flags" | "release" | "silencesCheck">;
  readonly apply: (pipeline: Pipeline) => Pipeline;
}

/** A candidate with which the reproducer passes. */
interface Found extends Candidate, Pick<Workaround, "valuesChecked"> {
  /** What the whole input does with it, if that is known. */
  readonly onInput?: Checked["verdict"];
}

interface Workarounds extends Pick<Explanation, "workarounds" | "partialWorkarounds" | "flagsTried"> {
  /** The newest release and its commands, if the reproducer passes with them. */
  readonly fixed?: { readonly release: string; readonly pipeline: Pipeline };
}

/** `pass` is the failing pass, which may still be looked for. Flags that are related to it are tried first. */
export async function findWorkarounds(
  stored: OpenReproducer,
  pass: Promise<string | undefined>,
  input: WholeInput | undefined,
): Promise<Workarounds> {
  const { config, session } = stored;
  const valueCheck = valueCheckOf(stored);
  const confirm = async (found: Found): Promise<Found> => {
    const { release, flags } = found.description;
    return { ...found, onInput: await tryOnInput(stored, input, release ?? flags.join(" "), found.apply) };
  };
  const tryRelease = async (): Promise<Found | undefined> => {
    const found = await beforeDeadline(session.scope, async () => {
      const candidate = await newestRelease(stored);
      return candidate && tryOnReproducer(stored, candidate, valueCheck);
    });
    return found && confirm(found);
  };
  const tryAlone = (setting: Setting): Promise<Found | undefined> => {
    const description = { flags: setting.flag.words, silencesCheck: setting.silencesCheck || undefined };
    return tryOnReproducer(
      stored,
      { description, apply: (each) => withSettings(each, [setting]) },
      valueCheck,
    );
  };
  const tryFlags = async (): ReturnType<typeof workingFlags<Found>> => {
    const { working, flagsTried } = await workingFlags(stored, {
      pass: await pass,
      enough: ENOUGH,
      tryAlone,
    });
    const silences = ({ description }: Found): number => Number(!!description.silencesCheck);
    return {
      working: await confirmFlags(
        working.sort((a, b) => silences(a) - silences(b)),
        confirm,
      ),
      flagsTried,
    };
  };
  const [newest, { working, flagsTried }] = await Promise.all([
    session.scope.track(tryRelease()),
    session.scope.track(tryFlags()),
  ]);
  return {
    ...sorted(newest ? [...working, newest] : working),
    flagsTried,
    fixed: newest && { release: newest.description.release ?? "", pipeline: newest.apply(config.pipeline) },
  };
}

async function newestRelease({
  summary,
  lookup: own,
  session,
}: OpenReproducer): Promise<Candidate | undefined> {
  if (!isIreeTool(summary.tool) || !isRelease(summary.compiler)) return undefined;
  try {
    const release = (await listReleases(session.scope)).at(-1);
    if (release === undefined || compareReleases(release, summary.compiler) <= 0) return undefined;
    const lookup = { ...own, notify: session.notify, iree: release };
    const [compiler, runner] = [
      await findTool(summary.tool, lookup),
      await findTool("iree-run-module", lookup),
    ];
    const apply = (pipeline: Pipeline): Pipeline =>
      mapStages(pipeline, (stage) => ({
        ...stage,
        tool: { ...(stage.toolchain.stageKind === "run" ? runner : compiler), env: stage.tool.env },
      }));
    return { description: { flags: [], release }, apply };
  } catch (error) {
    session.scope.deadline.throwIfAborted();
    if (!(error instanceof EnvironmentError || error instanceof UsageError)) throw error;
    session.warn(`The newest release was not tried. ${error.message}`);
    return undefined;
  }
}

async function tryOnReproducer(
  stored: OpenReproducer,
  candidate: Candidate,
  valueCheck: () => Promise<Test | undefined>,
): Promise<Found | undefined> {
  const { config, session } = stored;
  if ((await verdictOn(stored, config.start, candidate.apply(config.pipeline))) !== "passes")
    return undefined;
  const test = config.plan?.reference ? undefined : await valueCheck();
  if (!test) return { ...candidate, valuesChecked: !!config.plan?.reference };
  const changed = { ...test, pipeline: candidate.apply(test.pipeline) };
  const { verdict } = await check(session.runner, changed, undefined, config.options);
  return verdict === "different"
    ? undefined
    : { ...candidate, valuesChecked: verdict === "passes" && !!test.reference };
}

/**
 * Returns a function that lazily makes the test of a workaround's values. The test runs the reproducer and compares it
 * with its framework or another target, if either can run it.
 */
function valueCheckOf({
  config,
  session: { runner },
  lookup,
  folder,
}: OpenReproducer): () => Promise<Test | undefined> {
  const { start, options, frameworks } = config;
  const find = async (): Promise<Test | undefined> => {
    const call = frameworkCallOf(config, start, folder);
    if (!call || !(await siblingOf(config.pipeline[0].tool, "iree-run-module"))) return undefined;
    const command = parseRunCommand("", "--run", folder);
    const pipeline = config.plan
      ? config.pipeline
      : await withRunStage(config.pipeline, command, true, lookup);
    const plan = config.plan ?? planRun({ command, tolerance: {} }, call.program, start.flags).plan;
    if (!plan) return undefined;
    const test = { pipeline, source: testOf(config, start).source, call: plan.call };
    const framework = await frameworks.of(call.program);
    const references = [
      ...(framework ? [await frameworkReference(framework, pipeline, folder)] : []),
      ...onOtherTargets(pipeline).map((other) => pipelineReference(other)),
    ];
    let failsElsewhere = false;
    for (const reference of references) {
      const { error, failures = [] } = await reference.evaluate(runner, test.source, test.call, options);
      if (error === undefined) return { ...test, reference };
      failsElsewhere ||= failures.some((each) => each.stage === "run" && !lacksDevice(each));
    }
    // A failed run cannot be blamed on a flag if the run fails on another target too, or if generated inputs may have
    // indices that are out of range or sizes that do not fit. No test is made then.
    return failsElsewhere || hasDynamicSize(call.entry) || indexesByData(call.program) ? undefined : test;
  };
  let found: Promise<Test | undefined> | undefined;
  return () => (found ??= find());
}

/** Tries flags on the whole input, side by side, until enough of them have passed there. */
async function confirmFlags(
  found: readonly Found[],
  confirm: (each: Found) => Promise<Found>,
): Promise<Found[]> {
  const [waiting, tried]: [Found[], Found[]] = [[...found], []];
  const missing = (): number => ENOUGH_ON_INPUT - tried.filter(({ onInput }) => onInput === "passes").length;
  while (waiting.length > 0 && missing() > 0)
    tried.push(...(await Promise.all(waiting.splice(0, missing()).map(confirm))));
  return [...tried, ...waiting];
}

/** A workaround that was not tried on the whole input is reported only if none is known to work there. */
function sorted(found: readonly Found[]): Pick<Explanation, "workarounds" | "partialWorkarounds"> {
  const those = (verdict: Found["onInput"]): Workaround[] =>
    found
      .filter(({ onInput }) => onInput === verdict)
      .map(({ description, valuesChecked }) => ({
        ...description,
        checkedOn: verdict === "passes" ? "input" : "reproducer",
        valuesChecked,
      }));
  return {
    workarounds: those("passes").length > 0 ? those("passes") : those(undefined),
    partialWorkarounds: those("different").length > 0 ? those("different") : undefined,
  };
}
