/** This module changes one property of a reproducer at a time, and reports which properties the failure needs. */
import { rulesOf } from "../oracle/kinds/index.ts";
import { isGeneric } from "../reduce/search/case.ts";
import { beforeDeadline } from "../system/scope.ts";
import { onOtherTargets, targetIn, withFirstFlags } from "../toolchains/pipeline.ts";
import { withElementCount } from "./element-count.ts";
import { hasGrowth } from "./growth.ts";
import { mapInTurn, verdictOn, type OpenReproducer } from "./open-reproducer.ts";
import { sizesThat } from "./size-rules.ts";
import { varySize, type SizeFinding } from "./sizes.ts";
import { tryProgram, type Trial, type Twin } from "./trial.ts";
import { staticDimensionsIn, variationsOf, type Variant, type Variation } from "./variations.ts";

interface Tried extends Trial {
  readonly label: string;
}

interface Varied {
  readonly variation: Variation;
  readonly tried: readonly Tried[];
}

/** Finds what the failure needs. The twins are sorted so that the one most like the reproducer comes first. */
export async function findConditions(
  stored: OpenReproducer,
): Promise<{ conditions: string[]; twins: Twin[] }> {
  const { start, context, plan } = stored.config;
  // The program cannot be varied if the reference is stored outputs, because they say nothing about another program.
  const canVary = isGeneric(start) && plan?.reference?.handlesAnyProgram !== false;
  const [dimensions, variations] = canVary
    ? [hasGrowth(stored) ? [] : staticDimensionsIn(start.program), variationsOf(start.program, context)]
    : [[], []];
  const resized = await mapInTurn(stored, dimensions, async (each) =>
    canVary ? varySize(stored, start.program, each) : undefined,
  );
  // Dimensions that can only change together give the same finding.
  const distinct = [...new Map(resized.map((each) => [each.what, each])).values()];
  const counted =
    canVary &&
    (await beforeDeadline(stored.session.scope, () => withElementCount(stored, start.program, distinct)));
  const sizes = counted || distinct;
  const findings = await mapInTurn(stored, variations, (each) => vary(stored, each));
  const needed = findings.filter(({ tried }) => tried.some(passes));
  const free = findings.filter((each) => !needed.includes(each) && each.tried.length > 0);
  const conditions = [
    ...sizes.flatMap(({ need }) => need ?? []),
    ...needed.filter(({ variation }) => variation.kind !== "op").map(describeNeed),
    ...listed(
      "passes without any one of",
      needed.flatMap(({ variation: { kind, what } }) => (kind === "op" ? what : [])),
    ),
    ...listed("needs the flag", await neededFlags(stored)),
    ...describeFree(
      free,
      sizes.filter(({ need }) => !need),
    ),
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
  const isDynamic = ({ change }: Twin): boolean => change.endsWith("dynamic");
  const ofSizes = sizes.flatMap(({ twin }) => twin ?? []);
  return {
    conditions: [...new Set(conditions)],
    twins: [...twins.filter(isDynamic), ...ofSizes, ...twins.filter((each) => !isDynamic(each))],
  };
}

const passes = ({ fails }: Tried): boolean => !fails;

const listed = (lead: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`${lead} ${[...new Set(items)].join(", ")}`] : [];

async function vary(stored: OpenReproducer, variation: Variation): Promise<Varied> {
  const all = await Promise.all(variation.variants.map((variant) => tryVariant(stored, variant)));
  return { variation, tried: all.filter((each) => each !== undefined) };
}

/** A change may be made in several ways, and the first that gives an answer is used. */
async function tryVariant(stored: OpenReproducer, { label, programs }: Variant): Promise<Tried | undefined> {
  for (const program of programs) {
    const trial = await tryProgram(stored, program);
    if (trial) return { ...trial, label };
  }
  return undefined;
}

/** Says that the failure needs a value only if every other kind of value was tried. Otherwise the values are listed. */
function describeNeed({ variation: { kind, what, value }, tried }: Varied): string {
  const [failing, passing] = [true, false].map((fails) => [
    ...new Set(tried.filter((each) => each.fails === fails).map(({ label }) => label)),
  ]) as [string[], string[]];
  const isTwoWay = kind === "dynamic" || kind === "constant" || /^(true|false)$/.test(value);
  return isTwoWay && failing.length === 0
    ? `needs ${what} to be ${value}: it passes with ${passing.join(", ")}`
    : `${what}: it fails with ${[value, ...failing].join(", ")}; passes with ${passing.join(", ")}`;
}

function describeFree(findings: readonly Varied[], sizes: readonly SizeFinding[]): string[] {
  const valuesOf = ({ variation, tried }: Varied): string =>
    [variation.value, ...tried.map(({ label }) => label)].join(", ");
  const ofKind = (...kinds: Variation["kind"][]): Varied[] =>
    findings.filter(({ variation }) => kinds.includes(variation.kind));
  const isOpen = ({ variation }: Varied): boolean => variation.value === "static";
  const asDynamic = (what: string): string[] =>
    findings.some((each) => isOpen(each) && each.variation.what === what) ? ["dynamic"] : [];
  const others = [
    ...sizes.map(
      ({ what, seen }) => `${what} (${[...sizesThat(seen, true), ...asDynamic(what)].join(", ")})`,
    ),
    ...ofKind("dynamic", "data", "rank", "setting", "constant")
      .filter((each) => !isOpen(each))
      .map((each) => `${each.variation.what} (${valuesOf(each)})`),
  ];
  return [
    ...ofKind("element").map(
      ({ variation, tried }) =>
        `also fails with ${tried.map(({ label }) => label).join(" or ")} in place of ${variation.value}`,
    ),
    ...listed(
      "also fails without",
      ofKind("op").map(({ variation }) => variation.what),
    ),
    ...listed("fails for every value tried, one change at a time, of", others),
  ];
}

async function neededFlags(stored: OpenReproducer): Promise<string[]> {
  const { start, context } = stored.config;
  const optional = start.flags.filter((each) => !context.isEssential?.(each));
  const needed = await mapInTurn(stored, optional, async (each) => {
    const flags = start.flags.filter((other) => other !== each);
    return (await verdictOn(stored, { ...start, flags })) === "passes" ? [each.words.join(" ")] : [];
  });
  return needed.flat();
}

/** Tries the reproducer on other targets. A failure at run time is not tried on GPUs that the machine may lack. */
async function otherTargets(stored: OpenReproducer): Promise<string[]> {
  const { config, options } = stored;
  const { pipeline, start, plan, wanted } = config;
  if (rulesOf(wanted).isTimed) return [];
  const related = plan ? [] : (pipeline[0].toolchain.relatedTargets?.(start.flags, options) ?? []);
  const others = [
    ...onOtherTargets(pipeline).map((other) => ({ other, chip: "" })),
    ...related.map((flags) => ({
      other: withFirstFlags(pipeline, flags),
      chip: ` (${flags.at(-1)?.value})`,
    })),
  ];
  const tried = await mapInTurn(stored, others, async ({ other, chip }) => ({
    target: `${targetIn(other)}${chip}`,
    result: await verdictOn(stored, start, other),
  }));
  const targetsThat = (result: string): string[] =>
    tried.filter((each) => each.result === result).map(({ target }) => target);
  return [...listed("passes on", targetsThat("passes")), ...listed("also fails on", targetsThat("same"))];
}
