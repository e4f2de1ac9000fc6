/** `patch.py` makes the same changes while a PyTorch model is exported. It holds only those that an export has confirmed. */
import { parse } from "../mlir-edit/syntax/parse.ts";
import { patchScript } from "../result/render/patch-script.ts";
import type { Prover } from "../rewrite/prover.ts";
import type { Decomposition } from "../toolchains/frameworks/framework-process.ts";
import type { Treatment } from "./patcher.ts";
import type { Cured } from "./sites.ts";

export interface Script {
  readonly text: string;
  readonly covered: readonly Treatment[];
}

/** Returns one site for each different list of steps. */
const distinctCures = ({ cured }: Treatment): Cured[] => [
  ...new Map(
    [...cured.values()].map((each) => [each.cure.steps.map(({ kind, how }) => kind + how).join(), each]),
  ).values(),
];

const decompositionsOf = (treatment: Treatment): (Decomposition | undefined)[] =>
  distinctCures(treatment).flatMap(({ cure }) => cure.steps.map(({ decomposition }) => decomposition));

export async function confirmedScript(
  prover: Prover,
  treatments: readonly Treatment[],
): Promise<Script | undefined> {
  const candidates = treatments.filter(
    (each) => each.cured.size > 0 && decompositionsOf(each).every(Boolean),
  );
  if (candidates.length === 0) return undefined;
  const text = patchScript(candidates.flatMap(decompositionsOf).filter((each) => each !== undefined));
  const confirm = async (treatment: Treatment): Promise<boolean> =>
    (
      await Promise.all(distinctCures(treatment).map((cured) => worksWhenExported(prover, cured, text)))
    ).every(Boolean);
  const verdicts = await Promise.all(
    candidates.map((each) => prover.config.lookup.scope.track(confirm(each))),
  );
  const covered = candidates.filter((_, i) => verdicts[i]);
  // Taking entries out of the table can change what the others lead to, so the shorter script is tested again.
  return covered.length === candidates.length ? { text, covered } : confirmedScript(prover, covered);
}

/** Exports the ops of one site from PyTorch with the script, and proves the result as any other rewrite is proved. */
async function worksWhenExported(prover: Prover, { subject }: Cured, script: string): Promise<boolean> {
  const inputs = await prover.legalSample(subject);
  const exported =
    inputs &&
    (await prover.config.framework?.exportWith({ ...subject.original, inputs }, script, subject.options));
  if (!exported || "error" in exported) return false;
  return (
    (await prover.prove({ ...subject, rewritten: parse({ text: exported.answer }) })).verdict === "holds"
  );
}
