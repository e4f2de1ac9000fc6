/** This module decides whether a failure that `--all` has found is a blocker that it knows already. */
import { kindOf, namesConstant } from "../../mlir-edit/ir/traits.ts";
import type { Finding } from "../../oracle/config.ts";
import { isSameFailure, needsReference } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import type { Blocker } from "../finder.ts";
import type { Pattern } from "./pattern.ts";

/** Returns the blockers that fail as a finding does, and so may be the same bug. */
export const blockersLike = (finding: Finding, blockers: readonly Blocker[]): Blocker[] =>
  blockers.filter((each) => each.finding === finding || isAlike(each.finding, finding));

/** Returns the blocker that a finding belongs to, now that its reproducer has given `pattern`. */
export function blockerFor(
  finding: Finding,
  pattern: Pattern,
  blockers: readonly Blocker[],
): Blocker | undefined {
  const alike = blockersLike(finding, blockers);
  return (
    alike.find((each) => each.finding === finding) ??
    alike.find((each) => isOneBug(each, pattern)) ??
    blockers.find((each) => isSameUnlowered(each, finding, pattern))
  );
}

const isAlike = ({ failure: a, targets }: Finding, { failure: b, targets: others }: Finding): boolean =>
  isSameFailure(a, b) && a.isUnmatched === b.isUnmatched && (!needsReference(a) || targets[0] === others[0]);

/** The same message on two kinds of op counts as two bugs, unless the message or the stack alone identifies a bug. */
function isOneBug({ finding, pattern }: Blocker, { anchor }: Pattern): boolean {
  const { grouping } = rulesOf(finding.failure);
  return (
    grouping === "key" || grouping === "stack" || (!!pattern && kindOf(pattern.anchor) === kindOf(anchor))
  );
}

/** An op that cannot be lowered is one bug, whether the error names that op or a constant that it uses. */
function isSameUnlowered(
  { finding: known, pattern }: Blocker,
  { failure }: Finding,
  { anchor }: Pattern,
): boolean {
  const failures = [known.failure, failure];
  return (
    !!pattern &&
    kindOf(pattern.anchor) === kindOf(anchor) &&
    known.failure.isUnmatched === failure.isUnmatched &&
    failures.every(({ message }) => message.startsWith("failed to legalize operation")) &&
    failures.some(({ op }) => namesConstant(op)) &&
    failures.every(({ op }) => namesConstant(op) || op === kindOf(anchor))
  );
}
