import { privateNames } from "../../mlir-edit/edits/names.ts";
import { dimensionsOf } from "../../mlir-edit/edits/resize.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { definitionsOf } from "../../mlir-edit/ir/walk.ts";
import { countOps, isText, printModule, type Module } from "../../mlir-edit/module.ts";
import { byteLength } from "../../mlir-edit/syntax/blobs.ts";
import { valueOf, type Flag } from "../../system/flags.ts";
import { inlineText } from "../../tensors/text.ts";
import { commandWordsOf, stageFlagsOf, type Case } from "./case.ts";
import { parsePipeline, PIPELINE_FLAG } from "./pass-pipeline.ts";

/** Dimensions up to this size are small enough. */
export const SMALL_DIMENSION = 4;

/** A program of up to this many ops takes little longer to compile than the compiler takes to start. */
export const SMALL_PROGRAM = 100;

/**
 * When test cases are compared by size, input data that needs a file gets this penalty, so that it counts as larger
 * than any data that fits on a command line.
 */
const IN_A_FILE = 10_000;

export const opCount = ({ program }: Case<Module>): number => countOps(program);

type Measure = (testCase: Case<Module>) => number;

const ofProgram =
  (measure: (program: Program) => number): Measure =>
  ({ program }) =>
    isText(program) ? 0 : measure(program);
const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);
const overOps = (measure: (op: Op) => number): Measure =>
  ofProgram((program) => sum(graphOf(program).ops.map(measure)));

const countPasses = (flags: readonly Flag[]): number =>
  parsePipeline(valueOf(flags, PIPELINE_FLAG) ?? "").length;

/**
 * These measures, in order of priority, define when one test case is smaller than another. Every accepted edit must
 * make the case smaller, which guarantees that a search ends.
 */
const MEASURES: readonly Measure[] = [
  (testCase) =>
    sum(stageFlagsOf(testCase).map((flags) => (flags ? 1 + flags.length + countPasses(flags) : 0))),
  opCount,
  overOps((op) => op.regions.flat().length + op.successors.length),
  overOps((op) => definitionsOf(op).length + op.operands.length),
  ofProgram(({ resources }) => resources.length),
  ofProgram((program) =>
    sum(
      dimensionsOf(program).map((size) => (size === "?" ? 1 : Math.max(0, Number(size) - SMALL_DIMENSION))),
    ),
  ),
  ofProgram((program) => privateNames(program).length),
  (testCase) =>
    byteLength(printModule(testCase.program, "plain").text) + commandWordsOf(testCase).join().length,
  ({ inputs }) =>
    sum(
      [...(inputs?.values() ?? [])].map(
        (tensor) => inlineText(tensor)?.length ?? IN_A_FILE + tensor.data.length,
      ),
    ),
];

export function isSmaller(candidate: Case<Module>, best: Case<Module>): boolean {
  for (const measure of MEASURES) {
    const difference = measure(candidate) - measure(best);
    if (difference !== 0) return difference < 0;
  }
  return false;
}
