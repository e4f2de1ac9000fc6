/** This module changes one property of a reproducer at a time, and reports which properties the failure needs. */
import { testOf } from "../oracle/config.ts";
import { FrameworkControl } from "../reduce/refinements/framework.ts";
import { isGeneric, type Case } from "../reduce/search/case.ts";
import { SMALL_DIMENSION } from "../reduce/search/size.ts";
import { onOtherTargets, targetIn, withFirstFlags } from "../toolchains/pipeline.ts";
import { withFittingInputs } from "./fitting-inputs.ts";
import { verdictOn, mapWithinTime, type OpenReproducer } from "./open-reproducer.ts";
import { variationsOf, type Variant, type Variation } from "./variations.ts";

const SECONDS = 30;

interface Tried {
  readonly label: string;
  readonly result: "passes" | "same";
  readonly testCase: Case;
}

interface Varied {
  readonly variation: Variation;
  readonly tried: readonly Tried[];
  /** A size that fails, while the next smaller size passes. */
  readonly threshold?: number;
}

/** A twin is a program that passes and differs from the reproducer by one change. */
export interface Twin {
  readonly change: string;
  readonly testCase: Case;
}

/** Finds what the failure needs. The twins are sorted so that the one most like the reproducer comes first. */
export async function findConditions(
  stored: OpenReproducer,
): Promise<{ conditions: string[]; twins: Twin[] }> {
  const { start, context, plan } = stored.config;
  // The program cannot be varied if the reference is stored outputs, because they say nothing about another program.
  const canVary = isGeneric(start) && plan?.reference?.handlesAnyProgram !== false;
  const variations = canVary ? variationsOf(start.program, context) : [];
  const findings = await mapWithinTime(stored, SECONDS, variations, (each) => vary(stored, each));
  const needed = findings.filter(({ tried }) => tried.some(passes));
  const free = findings.filter((each) => !needed.includes(each) && each.tried.length > 0);
  const conditions = [
    ...needed.filter(({ variation }) => variation.kind !== "op").map(describeNeed),
    ...listed(
      "needs",
      needed.flatMap(({ variation: { kind, what } }) => (kind === "op" ? what : [])),
    ),
    ...listed("needs the flag", await neededFlags(stored)),
    ...describeFree(free),
    ...(await otherTargets(stored)),
  ];
  const twins = needed.flatMap(({ variation: { kind, what, value }, tried }) =>
    tried
      .filter(passes)
      .slice(0, 1)
      .map(({ label, testCase }) => ({
        change: kind === "op" ? `without ${what}` : `with ${label} for ${what}, in place of ${value}`,
        testCase,
      })),
  );
  return { conditions, twins };
}

const passes = ({ result }: Tried): boolean => result === "passes";

const listed = (lead: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`${lead} ${[...new Set(items)].join(", ")}`] : [];

async function vary(stored: OpenReproducer, variation: Variation): Promise<Varied> {
  const { variants, withSize, value } = variation;
  const all = await Promise.all(variants.map((variant) => tryVariant(stored, variant)));
  const tried = all.filter((each) => each !== undefined);
  let below = tried.find((each) => passes(each) && Number(each.label) < Number(value));
  if (!withSize || !below || Number(value) <= SMALL_DIMENSION) return { variation, tried };
  let failing = Number(value);
  while (failing - Number(below.label) > 1) {
    const size: number = Math.ceil((failing + Number(below.label)) / 2);
    const middle = await tryVariant(stored, withSize(size));
    if (!middle) return { variation, tried: [below, ...tried] };
    if (passes(middle)) below = middle;
    else failing = size;
  }
  return {
    variation,
    tried: [below, ...tried.filter((each) => !(Number(each.label) < failing))],
    threshold: failing,
  };
}

/**
 * Tests whether the reproducer still fails after one change, such as another element type. The change may be made in
 * several ways, and the result is undefined if none gives a legal program that passes or shows the same failure.
 */
async function tryVariant(stored: OpenReproducer, { label, programs }: Variant): Promise<Tried | undefined> {
  const { config, session } = stored;
  const control = new FrameworkControl(config.frameworks, config, stored.folder);
  for (const program of programs.filter((each) => each !== undefined)) {
    const testCase = withFittingInputs(config, config.start, program);
    const { source } = testOf(config, testCase ?? config.start);
    if (!testCase || source.key === testOf(config, config.start).source.key) continue;
    if ((await config.printer?.verifies(source, session.scope.deadline)) === false) continue;
    if ((await control.opinionOn(testCase, session.scope.deadline))?.objection !== undefined) continue;
    const result = await verdictOn(stored, testCase);
    if (result === "passes" || result === "same") return { label, result, testCase };
  }
  return undefined;
}

function describeNeed({ variation: { kind, what, value }, tried, threshold }: Varied): string {
  const labels = (result: Tried["result"]): string =>
    [...new Set(tried.filter((each) => each.result === result).map(({ label }) => label))].join(", ");
  const need =
    kind === "dynamic"
      ? `a dynamic ${what}`
      : threshold
        ? `${what} to be ${threshold} or more`
        : `${what} to be ${value}`;
  const others = labels("same") && !threshold ? ` or ${labels("same").replaceAll(", ", " or ")}` : "";
  return `needs ${need}${others}: it passes with ${labels("passes")}`;
}

function describeFree(findings: readonly Varied[]): string[] {
  const valuesOf = ({ variation, tried }: Varied): string =>
    [variation.value, ...tried.map(({ label }) => label)].join(", ");
  const ofKind = (...kinds: Variation["kind"][]): Varied[] =>
    findings.filter(({ variation }) => kinds.includes(variation.kind));
  const others = ofKind("dynamic", "dimension", "rank", "setting", "constant").map(
    (each) => `${each.variation.what} (${valuesOf(each)})`,
  );
  return [
    ...ofKind("element").map((each) => `any element type of ${valuesOf(each)}`),
    ...listed(
      "also fails without",
      ofKind("op").map(({ variation }) => variation.what),
    ),
    ...listed("fails for every value tried of", others),
  ];
}

async function neededFlags(stored: OpenReproducer): Promise<string[]> {
  const { start, context } = stored.config;
  const optional = start.flags.filter((each) => !context.isEssential?.(each));
  const needed = await mapWithinTime(stored, SECONDS, optional, async (each) => {
    const flags = start.flags.filter((other) => other !== each);
    return (await verdictOn(stored, { ...start, flags })) === "passes" ? [each.words.join(" ")] : [];
  });
  return needed.flat();
}

/** Tries the reproducer on other targets. A failure at run time is not tried on GPUs that the machine may lack. */
async function otherTargets(stored: OpenReproducer): Promise<string[]> {
  const { config, options } = stored;
  const { pipeline, start, plan } = config;
  const related = plan ? [] : (pipeline[0].toolchain.relatedTargets?.(start.flags, options) ?? []);
  const pipelines = [...onOtherTargets(pipeline), ...related.map((flags) => withFirstFlags(pipeline, flags))];
  const tried = await mapWithinTime(stored, SECONDS, pipelines, async (other) => ({
    target: targetIn(other) ?? "",
    result: await verdictOn(stored, start, other),
  }));
  const targetsThat = (result: string): string[] =>
    tried.filter((each) => each.result === result).map(({ target }) => target);
  return [...listed("passes on", targetsThat("passes")), ...listed("also fails on", targetsThat("same"))];
}
