import type { Program } from "../mlir-edit/ir/ir.ts";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { FrameworkControl } from "../reduce/refinements/framework.ts";
import type { Case } from "../reduce/search/case.ts";
import { withFittingInputs, withFreshFloats } from "./fitting-inputs.ts";
import { checkVariant, verdictOn, type OpenReproducer } from "./open-reproducer.ts";

export interface Trial {
  readonly fails: boolean;
  readonly testCase: Case;
}

/** A twin is a program that passes and differs from the reproducer by one change. */
export interface Twin {
  readonly change: string;
  readonly testCase: Case;
}

const positionOfMost = (values: Float64Array, measure: (value: number) => number): number =>
  values.reduce((best, value, i) => (measure(value) > measure(values[best] ?? 0) ? i : best), 0);

/**
 * Wrong values depend on the data, and a smaller shape may have lost the elements that matter. A program therefore
 * passes only if it also does with the data starting at its greatest, its least and its largest element.
 */
const OTHER_STARTS = [(value: number) => value, (value: number) => -value, Math.abs].map(
  (measure) => (values: Float64Array) => positionOfMost(values, measure),
);

/** Whether neither the verifier nor the program's framework objects to a changed reproducer. */
export async function isLegal(
  { config, session: { scope }, folder }: OpenReproducer,
  testCase: Case,
): Promise<boolean> {
  if ((await config.printer?.verifies(testOf(config, testCase).source, scope.deadline)) === false)
    return false;
  const control = new FrameworkControl(config.frameworks, config, folder);
  return (await control.opinionOn(testCase, scope.deadline))?.objection === undefined;
}

/**
 * Tests whether a changed reproducer still fails. The result is undefined if the program is the reproducer itself, is
 * not legal, or fails in another way.
 */
export async function tryProgram(
  stored: OpenReproducer,
  program: Program | undefined,
): Promise<Trial | undefined> {
  const { config } = stored;
  const testCase = program && withFittingInputs(config, config.start, program);
  if (!testCase) return undefined;
  const { source } = testOf(config, testCase);
  if (source.key === testOf(config, config.start).source.key) return undefined;
  if (!(await isLegal(stored, testCase))) return undefined;
  const { verdict, outcome } = await checkVariant(stored, testCase);
  // A variant that has next to no work left would lose any slowdown, whatever its cause is.
  if (outcome.isTooQuick) return undefined;
  if (verdict === "passes" && rulesOf(config.wanted).comparesResults) {
    const rotated = OTHER_STARTS.map((startOf) =>
      withFittingInputs(config, config.start, testCase.program, startOf),
    );
    for (const other of [...rotated, withFreshFloats(testCase)])
      if (other && (await verdictOn(stored, other)) === "same") return { fails: true, testCase: other };
  }
  return verdict === "passes" || verdict === "same" ? { fails: verdict === "same", testCase } : undefined;
}
