import pLimit from "p-limit";
import { cut } from "../../mlir-edit/edits/cut.ts";
import { argumentsOf, changeSignature } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere } from "../../mlir-edit/ir/operands.ts";
import { hasTrait, isConstant } from "../../mlir-edit/ir/traits.ts";
import { elementCount, isTensor } from "../../mlir-edit/ir/types.ts";
import { allOps, inputsOf, replaceOps } from "../../mlir-edit/ir/walk.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Case } from "../../reduce/search/case.ts";
import { hashOf } from "../../system/hash.ts";
import { compare, type Accuracy } from "../../tensors/compare.ts";
import type { Tolerance } from "../../tensors/tolerance.ts";
import type { Tensor } from "../../tensors/tensor.ts";
import { keyOfCall, type Call } from "../execute.ts";
import { narrowestTypes } from "../references/narrowest.ts";
import { shapedLike, type ValueReference } from "../references/values.ts";
import type { Runner, RunOptions } from "../runner.ts";
import { fromDocument } from "../source.ts";
import { callOf, entryIn } from "./entry.ts";
import { feed, isFeedable } from "./feed.ts";
import type { Recordings } from "./recordings.ts";

/**
 * `MAX_ELEMENTS` limits how many elements one run may record beyond the values that were asked for. A tensor with a
 * dynamic shape is assumed to have `DYNAMIC_ELEMENTS` elements.
 */
const MAX_ELEMENTS = 32 << 20;
const DYNAMIC_ELEMENTS = 64 << 10;

type Data = ReadonlyMap<Id, Tensor>;

interface Wanted {
  readonly targets: readonly Value[];
  readonly required?: readonly Value[];
  readonly wantsExact?: boolean;
}

interface Recording {
  readonly call: Call;
  readonly returned: readonly Value[];
  readonly data: Data;
  /** The results of the exact run, in the order of `returned`. The list is empty if there was no such run. */
  readonly exact: readonly Tensor[];
}

/** How wrong one result of an op is. The severity is 0 if the result is right. */
export interface OpError {
  readonly op: Op;
  readonly accuracy: Accuracy;
  readonly severity: number;
}

export interface RecorderConfig {
  readonly runner: Runner;
  readonly recordings?: Recordings;
  /** The id of the function to call. */
  readonly entry: Id;
  /**
   * Computes the values to record. Without a real reference this is the failing pipeline, which can still run the ops
   * that come before the failure.
   */
  readonly reference: ValueReference;
  readonly options: RunOptions;
}

/** Finds out what data flows through a program, by running versions of it that return their intermediate values. */
export class Recorder {
  private readonly recorded = new WeakMap<Case, Map<Id, Tensor>>();
  /**
   * For each version of the program, the sets of intermediate values that could not be recorded because the run failed.
   */
  private readonly unreachable = new WeakMap<Case, Id[][]>();
  /** Recording runs are serialized, because each run records many of the values that the next one would ask for. */
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly config: RecorderConfig) {}

  /**
   * Returns data for each argument of an edited program: the input that it already has, or else the data that the same
   * value held in an earlier version of the program. A speculative test, one that is started before it is known to be
   * needed, makes no new recordings. Recordings decide the inputs of later tests, and speculation must not change the
   * reduction's result.
   */
  async inputsFor(
    candidate: Case,
    ancestors: readonly Case[],
    isSpeculative = false,
  ): Promise<Data | undefined> {
    // An entry function is required even if the failure is in an initializer. Without one, the reproducer would still
    // fail after the bug is fixed.
    const entry = entryIn(candidate.program, this.config.entry);
    if (!entry) return undefined;
    const known = new Map(candidate.inputs);
    for (const ancestor of ancestors) {
      const missing = argumentsOf(entry).filter(({ id }) => !known.has(id));
      if (missing.length === 0) break;
      const data = isSpeculative ? undefined : await this.oneAtATime(() => this.record(ancestor, missing));
      if (!data) return undefined;
      for (const [id, tensor] of data) known.set(id, tensor);
    }
    return feed(candidate, argumentsOf(entry), known);
  }

  /**
   * Measures the error of `failing` after each op. The answer is only a hint, because returning intermediate values
   * changes which ops the compiler fuses.
   */
  async errorsAlong(testCase: Case, failing: ValueReference, tolerance: Tolerance): Promise<OpError[]> {
    const { reference } = this.config;
    const graph = graphOf(testCase.program);
    const targets = this.recordable(testCase.program).filter(
      (value) => !isConstant(graph.producer(value) as Op),
    );
    const [right, seen] = await Promise.all(
      [reference, failing].map((each) => this.runReturning(testCase, each, { targets, wantsExact: true })),
    );
    if (!right || !seen) return [];
    this.recorded.set(testCase, new Map(right.data));
    const narrowest = narrowestTypes(
      right.call,
      [failing, reference].flatMap(({ pipeline }) => (pipeline ? [pipeline] : [])),
    );
    // If the old value of an argument that is updated in place is returned, IREE gives the new value instead.
    const updated = graph.ops.flatMap((op) =>
      hasTrait(op, "storesState") ? (op.operands[1]?.id ?? []) : [],
    );
    return right.returned.flatMap((value, i) => {
      const [own, actual, op] = [right.data.get(value.id), seen.data.get(value.id), graph.producer(value)];
      if (!own || !actual || !op || isConstant(op) || op.operands.some(({ id }) => updated.includes(id)))
        return [];
      const expected = { own, exact: right.exact[i], narrowest: narrowest[i] };
      const { accuracy, mismatch } = compare(shapedLike(actual, own), expected, tolerance);
      return { op, accuracy, severity: mismatch?.severity ?? 0 };
    });
  }

  private async record(testCase: Case, values: readonly Value[]): Promise<Data | undefined> {
    const recorded = this.recorded.get(testCase) ?? new Map<Id, Tensor>();
    const failed = this.unreachable.get(testCase) ?? [];
    this.recorded.set(testCase, recorded);
    this.unreachable.set(testCase, failed);
    const wanted = new Set(values.map(({ id }) => id));
    const needed = this.recordable(testCase.program).filter(({ id }) => wanted.has(id) && !recorded.has(id));
    if (needed.length > 0) {
      const dependencies = new Set(
        dependenciesOf(testCase.program, needed).flatMap((op) => op.results.map(({ id }) => id)),
      );
      const run = failed.some((ids) => ids.every((id) => dependencies.has(id)))
        ? undefined
        : await this.runReturning(testCase, this.config.reference, { targets: needed, required: needed });
      if (!run) return void failed.push(needed.map(({ id }) => id));
      for (const [id, tensor] of run.data) if (!recorded.has(id)) recorded.set(id, tensor);
    }
    return new Map(
      values.flatMap(({ id }) =>
        [testCase.inputs?.get(id) ?? recorded.get(id) ?? []].flat().map((tensor) => [id, tensor] as const),
      ),
    );
  }

  private recordable(program: Program): Value[] {
    const ops = entryIn(program, this.config.entry)?.regions[0]?.[0]?.ops ?? [];
    return ops
      .filter((op) => !hasTrait(op, "uninitialized"))
      .flatMap((op) => op.results)
      .filter(({ type }) => isFeedable(type));
  }

  /**
   * Runs only the ops that compute `targets`. Returns the data of the `required` values, and of as many other values as
   * fit within `MAX_ELEMENTS`.
   */
  private async runReturning(
    { program, inputs }: Case,
    reference: ValueReference,
    { targets, required = [], wantsExact }: Wanted,
  ): Promise<Recording | undefined> {
    const graph = graphOf(program);
    const entry = entryIn(program, this.config.entry);
    const exit = entry && graph.soleReturn(entry);
    if (!entry || !exit) return undefined;
    const dependencies = new Set(dependenciesOf(program, targets));
    const fromInputs = valuesFromInputs(entry);
    let elements = 0;
    const isExtra = (value: Value): boolean => {
      const count = elementCount(value.type) ?? DYNAMIC_ELEMENTS;
      // Weights, and copies of them in another layout, would use up the limit before the first activation.
      const isWeight = count > DYNAMIC_ELEMENTS && !fromInputs.has(value.id);
      const isUseful = isTensor(value.type) && !isWeight && dependencies.has(graph.producer(value) as Op);
      if (!isUseful || elements + count > MAX_ELEMENTS) return false;
      elements += count;
      return true;
    };
    const returned = this.recordable(program).filter((value) => required.includes(value) || isExtra(value));

    const widened = changeSignature(entry, {
      dropResults: positionsWhere(exit.operands, () => true),
      addResults: returned,
    });
    const rest = (entry.regions[0]?.[0]?.ops ?? []).filter((op) => !dependencies.has(op));
    const returning = cut(
      replaceOps(program, new Map([[entry.id, widened]])),
      rest.map(({ id }) => id),
      { canBeArgument: () => false },
    );
    const { runner, recordings, options } = this.config;
    const call = callOf(returning, this.config.entry, inputs);
    const source = fromDocument(print(returning, "plain"));
    // One list is stored: the outputs, and then those of the exact run if there was one.
    const run = async (): Promise<readonly Tensor[]> => {
      const { outputs, exact = [] } = await reference.evaluate(runner, source, call, {
        ...options,
        wantsExact,
      });
      return [...outputs.filter((tensor) => tensor !== undefined), ...exact];
    };
    const key = hashOf(source.key, ...reference.keyFor(call), ...keyOfCall(call), `${wantsExact}`);
    const tensors = await (recordings?.remember(key, run) ?? run());
    if (tensors.length < returned.length) return undefined;
    const data = new Map(returned.map(({ id }, i) => [id, tensors[i] as Tensor]));
    return { call, returned, data, exact: tensors.slice(returned.length) };
  }
}

/** Returns the ids of a function's arguments, and of the values that are computed from any of them. */
function valuesFromInputs(entry: Op): Set<Id> {
  const ids = new Set(argumentsOf(entry).map(({ id }) => id));
  for (const op of entry.regions[0]?.[0]?.ops ?? [])
    if (inputsOf(op).some(({ id }) => ids.has(id))) for (const { id } of op.results) ids.add(id);
  return ids;
}

/** The ops that compute `values`. An op that reads state also depends on every earlier op that has no result. */
function dependenciesOf(program: Program, values: readonly Value[]): Op[] {
  const graph = graphOf(program);
  const dependencies = new Set(values.flatMap((value) => graph.producer(value) ?? []));
  for (const op of dependencies) {
    for (const input of inputsOf(op))
      for (const producer of graph.find([graph.producer(input)?.id ?? -1])) dependencies.add(producer);
    if (!allOps([op]).some((inner) => hasTrait(inner, "readsState"))) continue;
    for (const earlier of graph.block(op)?.ops ?? [])
      if (earlier.results.length === 0 && graph.order(earlier) < graph.order(op)) dependencies.add(earlier);
  }
  return [...dependencies];
}
