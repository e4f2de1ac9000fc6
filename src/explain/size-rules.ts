/**
 * This module finds a rule for the sizes at which a program fails. A rule is a prediction, so it counts only once it
 * has held for sizes that played no part in forming it.
 */

/** Each size that has been tried, and whether the program fails with it. */
export type Seen = ReadonlyMap<number, boolean>;

/** Tries a size. The answer is undefined if the program is not legal with that size, or fails in another way. */
export type Probe = (size: number) => Promise<boolean | undefined>;

/** The program fails if the size is within the bounds, and is a multiple of `step` or, with `isOffStep`, is not. */
export interface SizeRule {
  readonly least?: number;
  readonly most?: number;
  readonly step?: number;
  readonly isOffStep?: boolean;
}

export const predictsFailure = (
  { least = 0, most = Infinity, step = 1, isOffStep = false }: SizeRule,
  size: number,
): boolean => least <= size && size <= most && (size % step === 0) !== isOffStep;

const STEPS = [2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096];
/** After this many rules have been refuted, the sizes are only listed. */
const MAX_RULES = 6;
/** A rule must have been right about this many fresh sizes, among them one that fails. */
const MIN_CONFIRMATIONS = 4;

/**
 * Returns a rule that has survived its test, if any, and all that was seen on the way. `extra` has further sizes that a
 * rule must be right about, such as the model's own.
 */
export async function findRule(
  first: Seen,
  probe: Probe,
  extra: readonly number[] = [],
): Promise<{ rule?: SizeRule; seen: Seen }> {
  const seen = new Map(first);
  const look: Probe = async (size) => {
    const fails = seen.get(size) ?? (await probe(size));
    if (fails !== undefined) seen.set(size, fails);
    return fails;
  };
  for (let round = 0; round < MAX_RULES; round++) {
    const rough = simplestRule(seen);
    const rule = rough && (await withExactBound(rough, seen, look));
    if (!rule) break;
    const fresh = [...new Set([...testSizes(rule, seen, round), ...extra])].filter(
      (size) => size >= 1 && !seen.has(size),
    );
    const answers = await Promise.all(fresh.map(look));
    if (!fits(rule, seen)) continue;
    const isConfirmed =
      answers.filter((each) => each !== undefined).length >= MIN_CONFIRMATIONS && answers.includes(true);
    return { rule: isConfirmed ? rule : undefined, seen };
  }
  return { seen };
}

const fits = (rule: SizeRule, seen: Seen): boolean =>
  [...seen].every(([size, fails]) => predictsFailure(rule, size) === fails);

export const sizesThat = (seen: Seen, fail: boolean): number[] =>
  [...seen].flatMap(([size, fails]) => (fails === fail ? size : [])).sort((a, b) => a - b);

function simplestRule(seen: Seen): SizeRule | undefined {
  const failing = sizesThat(seen, true);
  const [least, most] = [failing[0], failing.at(-1)];
  return [
    { least },
    { most },
    ...STEPS.map((step) => ({ step })),
    ...STEPS.map((step) => ({ step, isOffStep: true })),
    ...STEPS.map((step) => ({ step, least })),
  ].find((rule) => fits(rule, seen));
}

/** Moves a rule's bound by bisection, until the size next to it is known to pass. */
async function withExactBound(rule: SizeRule, seen: Seen, look: Probe): Promise<SizeRule | undefined> {
  const { least, most, step = 1 } = rule;
  const passing = sizesThat(seen, false).filter((size) => size % step === 0);
  let [inside, outside] =
    least !== undefined ? [least, passing.findLast((size) => size < least) ?? 0] : [most, passing[0]];
  if (inside === undefined || outside === undefined) return rule;
  while (Math.abs(inside - outside) > step) {
    const middle: number = step * Math.round((inside + outside) / 2 / step);
    const fails = await look(middle);
    if (fails === undefined) return undefined;
    [inside, outside] = fails ? [middle, outside] : [inside, middle];
  }
  return least !== undefined ? { ...rule, least: inside } : { ...rule, most: inside };
}

/** Picks sizes on both sides of the rule. Kernels are chosen by divisibility, so they are odd, even and round. */
function testSizes({ least, most, step }: SizeRule, seen: Seen, attempt: number): number[] {
  const base = least ?? most ?? sizesThat(seen, true)[0] ?? 1;
  const round = 2 ** Math.ceil(Math.log2(base + 1));
  const odd = (size: number): number => 2 * Math.floor(size / 2) + 1;
  const above = [
    base + 2,
    odd(1.47 * base) + 2 * (attempt + 1),
    3 * base,
    round,
    1.5 * round + 16,
    4 * round,
  ];
  const below = [base - 2, odd(0.6 * base), round / 4, Math.floor(0.75 * base)];
  const multiples =
    step === undefined
      ? []
      : [1, 1.5, 2, 3].map((factor) => base - (base % step) + (factor + 4 * attempt) * step);
  return [...above, ...below, ...multiples].filter(Number.isInteger);
}

export function ruleText({ least, most, step, isOffStep }: SizeRule): string {
  const parts = [
    step !== undefined && `${isOffStep ? "no" : "a"} multiple of ${step}`,
    least !== undefined && `${least} or more`,
    most !== undefined && `${most} or less`,
  ];
  return parts.filter(Boolean).join(" that is ");
}
