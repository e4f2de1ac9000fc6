import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { isBoilerplate } from "../../mlir-edit/ir/traits.ts";
import { countOps, isText, type Module } from "../../mlir-edit/module.ts";
import { idsOf } from "./pass.ts";
import { SMALL_PROGRAM } from "./size.ts";

/**
 * A subset of a rejected program can still fail, though rarely. A candidate that keeps at most this share of the ops
 * would gain so much that it is tested anyway.
 */
const LARGE_CUT = 0.75;

/**
 * Remembers the small programs that did not show the failure, since a subset of their ops is unlikely to show it
 * either.
 */
export class RejectedSupersets {
  private readonly programs: ReadonlySet<string>[] = [];

  add(candidate: Module, parent: Module): void {
    const ops = countOps(candidate) < countOps(parent) && linkedOpsOf(candidate);
    if (ops) this.programs.push(new Set(ops));
  }

  covers(candidate: Module, parent: Module): boolean {
    const share = countOps(candidate) / countOps(parent);
    const ops = share > LARGE_CUT && share < 1 && linkedOpsOf(candidate);
    return !!ops && this.programs.some((program) => ops.every((op) => program.has(op)));
  }
}

/**
 * Returns a key for each op, made of its id and its operands' ids, so that an op with different operands counts as a
 * different op. A value keeps its id when it becomes an argument, so a cut does not change the keys.
 */
function linkedOpsOf(program: Module): string[] | undefined {
  if (isText(program) || countOps(program) > SMALL_PROGRAM) return undefined;
  const ops = graphOf(program).ops.filter((op) => !isBoilerplate(op));
  return ops.map((op) => idsOf([op, ...op.operands]).join());
}
