import { attribute, mapAttributeValues } from "./attributes.ts";
import { edit, type Op, type Value } from "./ir.ts";

const SEGMENT_SIZES = ["operandSegmentSizes", "operand_segment_sizes"];

export const without = <T>(items: readonly T[], positions: ReadonlySet<number>): T[] =>
  items.filter((_, i) => !positions.has(i));

export function positionsWhere<T>(
  items: readonly T[],
  test: (item: T, position: number) => boolean,
): Set<number> {
  return new Set(items.flatMap((item, i) => (test(item, i) ? [i] : [])));
}

/** Splits the operands into the segments that the op declares. An op that declares none has a single segment. */
export function segmentsOf(op: Op): Value[][] {
  const declared = SEGMENT_SIZES.map((name) => attribute(op, name)).find((value) => value !== undefined);
  const sizes = declared?.split(":")[1]?.match(/\d+/g)?.map(Number) ?? [op.operands.length];
  let start = 0;
  return sizes.map((size) => op.operands.slice(start, (start += size)));
}

export function withSegments(op: Op, segments: readonly (readonly Value[])[]): Op {
  const sizes = `array<i32: ${segments.map((segment) => segment.length).join(", ")}>`;
  const resized = mapAttributeValues(op, (value, name) => (SEGMENT_SIZES.includes(name) ? sizes : value));
  return edit(resized, { operands: segments.flat() });
}

/** Drops operands by position, and updates the segment sizes to match. */
export function dropOperands(op: Op, positions: ReadonlySet<number>): Op {
  let position = 0;
  return withSegments(
    op,
    segmentsOf(op).map((segment) => segment.filter(() => !positions.has(position++))),
  );
}
