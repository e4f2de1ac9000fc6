/**
 * This module looks for a flag or a release with which the reproducer passes, and tries the best on the whole input.
 */
import { type Checked } from "../oracle/check.ts";
import type { Explanation, Workaround } from "../result/summary.ts";
import { EnvironmentError, UsageError } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { mapStages, type Pipeline } from "../toolchains/pipeline.ts";
import { compareReleases, listReleases } from "../toolchains/releases.ts";
import type { Setting } from "../toolchains/toolchain.ts";
import { findTool, isIreeTool, isRelease } from "../toolchains/tools.ts";
import { withSettings, workingFlags } from "./flag-search.ts";
import { verdictOn, type OpenReproducer } from "./open-reproducer.ts";
import type { Proving } from "./proving.ts";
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
  proving: Promise<Proving | undefined>,
  input: WholeInput | undefined,
): Promise<Workarounds> {
  const { config, session } = stored;
  const confirm = async (found: Found): Promise<Found> => {
    const { release, flags } = found.description;
    return { ...found, onInput: await tryOnInput(stored, input, release ?? flags.join(" "), found.apply) };
  };
  const tryRelease = async (): Promise<Found | undefined> => {
    const found = await beforeDeadline(session.scope, async () => {
      const candidate = await newestRelease(stored);
      return candidate && tryOnReproducer(stored, candidate, proving);
    });
    return found && confirm(found);
  };
  const tryAlone = (setting: Setting): Promise<Found | undefined> => {
    const description = { flags: setting.flag.words, silencesCheck: setting.silencesCheck || undefined };
    return tryOnReproducer(stored, { description, apply: (each) => withSettings(each, [setting]) }, proving);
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
  proving: Promise<Proving | undefined>,
): Promise<Found | undefined> {
  const { config } = stored;
  const pipeline = candidate.apply(config.pipeline);
  if ((await verdictOn(stored, config.start, pipeline)) !== "passes") return undefined;
  // The failure's own test has just compared the values, if it has a reference.
  if (config.plan?.reference) return { ...candidate, valuesChecked: true };
  const { prover, subject } = (await proving) ?? {};
  const proof = subject && (await prover?.proveCommands({ ...subject, pipelines: [pipeline] }));
  if (proof?.verdict === "fails" && proof.failure) return undefined;
  return { ...candidate, valuesChecked: proof?.verdict === "holds" && proof.checkedAgainst !== undefined };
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
