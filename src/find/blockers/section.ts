/**
 * A failure that no piece shows needs much of the model around it, and others of its kind are often close by. A section
 * is the stretch of the model around such a failure. It compiles in a fraction of the whole model's time.
 */
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { computingOps } from "../../mlir-edit/ir/repeats.ts";
import type { Finding } from "../../oracle/config.ts";
import { anchorsFor, around } from "../../reduce/passes/slice.ts";

const SECTIONS_PER_MODEL = 8;
/** A section with fewer ops than this would show no more than a piece does. */
const MIN_OPS = 32;
/** The cause of an error is more often before its op than after it, so this share of a section is before the op. */
const SHARE_BEFORE = 0.75;

/** Returns the op that a failure in some part of `program` points at. */
export function placeOf({ part }: Finding, program: Program): Op | undefined {
  const graph = graphOf(program);
  return anchorsFor(graph, graph.find(part?.blame.ops ?? []))[0];
}

/** Returns the section around an op, or undefined if the program is too small to have sections. */
export function sectionAround(place: Op, program: Program): Op[] | undefined {
  const graph = graphOf(program);
  const ops = computingOps(program);
  const size = Math.floor(ops.length / SECTIONS_PER_MODEL);
  const position = ops.findLastIndex((op) => graph.order(op) <= graph.order(place));
  const start = Math.max(0, position - Math.floor(SHARE_BEFORE * size));
  return size < MIN_OPS ? undefined : ops.slice(start, start + size);
}

/** An op at the edge of a section has lost its neighbours, which may be the only reason that it fails. */
export function isWellInside(place: Op, section: readonly Op[], program: Program): boolean {
  const outside = new Set(computingOps(program));
  for (const op of section) outside.delete(op);
  return !around(graphOf(program), [place], 2, 1).some((op) => outside.has(op));
}
