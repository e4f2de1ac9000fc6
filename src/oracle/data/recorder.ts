import { cut } from "../../mlir-edit/edits/cut.ts";
import { changeSignature } from "../../mlir-edit/edits/signature.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Id, Op, Program, Value } from "../../mlir-edit/ir/ir.ts";
import { positionsWhere } from "../../mlir-edit/ir/operands.ts";
import { hasTrait, isConstant } from "../../mlir-edit/ir/traits.ts";
import { elementCount, isTensor } from "../../mlir-edit/ir/types.ts";
import { allOps, inputsOf, replaceOps } from "../../mlir-edit/ir/walk.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Case } from "../../reduce/search/case.ts";
import { compare, type Tolerance } from "../../tensors/compare.ts";
import type { Tensor } from "../../tensors/tensor.ts";
import { execute } from "../execute.ts";
import type { Runner, RunOptions, Setup } from "../runner.ts";
import { fromDocument } from "../source.ts";
import { keyOfRun } from "../test-run.ts";
import { callOf, entryIn, isFeedable } from "./feed.ts";

/** How much one run records beyond what it is asked for, and what a tensor of unknown size counts as. */
const MAX_ELEMENTS = 32 << 20;
const DYNAMIC_ELEMENTS = 64 << 10;

type Data = ReadonlyMap<Id, Tensor>;

/** Finds out what data flows through a program, by running versions of it that return their intermediate values. */
export class Recorder {
  private readonly recorded = new WeakMap<Case, Map<Id, Tensor>>();
  private readonly unreachable = new WeakMap<Case, Id[][]>();
  private queue: Promise<unknown> = Promise.resolve();
  private readonly lab: Runner;
  private readonly entry: Id;
  private readonly witness: Setup;
  private readonly conditions: RunOptions;

  /** `witness` is the reference, or else the failing setup, which runs the part before the failure. */
  constructor(lab: Runner, entry: Id, witness: Setup, conditions: RunOptions) {
    this.lab = lab;
    this.entry = entry;
    this.witness = witness;
    this.conditions = conditions;
  }

  /** See `Recall`. One at a time, since each run records much that the next will ask for. */
  recall(donor: Case, values: readonly Value[]): Promise<Data | undefined> {
    const result = this.queue.then(() => this.record(donor, values));
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** The ops whose results are the first to differ on `suspect`. Only a hint: returning a value changes what is fused. */
  async firstWrong(subject: Case, suspect: Setup, tolerance: Tolerance): Promise<Id[]> {
    const values = this.observable(subject.program).filter(
      (value) => !isConstant(graphOf(subject.program).producer(value) as Op),
    );
    const [right, seen] = await Promise.all(
      [this.witness, suspect].map((setup) => this.expose(subject, setup, values, [])),
    );
    if (!right || !seen) return [];
    this.recorded.set(subject, new Map(right));
    const isWrong = ({ id }: Value): boolean => {
      const [actual, expected] = [seen.get(id), right.get(id)];
      return !!actual && !!expected && compare(actual, expected, tolerance) !== undefined;
    };
    return values
      .filter(isWrong)
      .slice(0, 1)
      .flatMap((value) => graphOf(subject.program).producer(value)?.id ?? []);
  }

  private async record(donor: Case, values: readonly Value[]): Promise<Data | undefined> {
    const recorded = this.recorded.get(donor) ?? new Map<Id, Tensor>();
    const failed = this.unreachable.get(donor) ?? [];
    this.recorded.set(donor, recorded);
    this.unreachable.set(donor, failed);
    const wanted = new Set(values.map(({ id }) => id));
    const needed = this.observable(donor.program).filter(({ id }) => wanted.has(id) && !recorded.has(id));
    if (needed.length > 0) {
      const cone = new Set(coneOf(donor.program, needed).flatMap((op) => op.results.map(({ id }) => id)));
      const data = failed.some((ids) => ids.every((id) => cone.has(id)))
        ? undefined
        : await this.expose(donor, this.witness, needed, needed);
      if (!data) return void failed.push(needed.map(({ id }) => id));
      for (const [id, tensor] of data) if (!recorded.has(id)) recorded.set(id, tensor);
    }
    return new Map(
      values.flatMap(({ id }) =>
        [donor.inputs?.get(id) ?? recorded.get(id) ?? []].flat().map((tensor) => [id, tensor] as const),
      ),
    );
  }

  private observable(program: Program): Value[] {
    const ops = entryIn(program, this.entry)?.regions[0]?.[0]?.ops ?? [];
    return ops
      .filter((op) => !hasTrait(op, "uninitialized"))
      .flatMap((op) => op.results)
      .filter(({ type }) => isFeedable(type));
  }

  /** Runs only what computes `targets`, and returns `required` and as many other values of it as fit. */
  private async expose(
    { program, inputs }: Case,
    setup: Setup,
    targets: readonly Value[],
    required: readonly Value[],
  ): Promise<Data | undefined> {
    const graph = graphOf(program);
    const entry = entryIn(program, this.entry);
    const exit = entry && graph.soleReturn(entry);
    if (!entry || !exit) return undefined;
    const cone = new Set(coneOf(program, targets));
    let elements = 0;
    const fits = ({ type }: Value): boolean =>
      isTensor(type) && (elements += elementCount(type) ?? DYNAMIC_ELEMENTS) <= MAX_ELEMENTS;
    const isExtra = (value: Value): boolean => cone.has(graph.producer(value) as Op) && fits(value);
    const returned = this.observable(program).filter((value) => required.includes(value) || isExtra(value));

    const widened = changeSignature(entry, {
      dropResults: positionsWhere(exit.operands, () => true),
      addResults: returned,
    });
    const rest = (entry.regions[0]?.[0]?.ops ?? []).filter((op) => !cone.has(op));
    const exposed = cut(
      replaceOps(program, new Map([[entry.id, widened]])),
      rest.map(({ id }) => id),
      { canPass: () => false },
    );
    const call = callOf(entryIn(exposed, this.entry), inputs);
    const source = fromDocument(print(exposed, "plain"));
    const run = async (): Promise<readonly Tensor[]> =>
      (await execute(this.lab, setup, source, call, "outputs", this.conditions)).outputs;
    const outputs = await (this.lab.equipment.recordings?.remember(keyOfRun({ setup, source }, call), run) ??
      run());
    return outputs.length < returned.length
      ? undefined
      : new Map(returned.map(({ id }, i) => [id, outputs[i] as Tensor]));
  }
}

/** The ops that `values` are computed by. Where state is involved, that is every op before them. */
function coneOf(program: Program, values: readonly Value[]): Op[] {
  const graph = graphOf(program);
  const cone = new Set(values.flatMap((value) => graph.producer(value) ?? []));
  for (const op of cone) {
    for (const input of inputsOf(op))
      for (const producer of graph.find([graph.producer(input)?.id ?? -1])) cone.add(producer);
    if (!allOps([op]).some((inner) => hasTrait(inner, "readsState"))) continue;
    for (const earlier of graph.block(op)?.ops ?? [])
      if (earlier.results.length === 0 && graph.order(earlier) < graph.order(op)) cone.add(earlier);
  }
  return [...cone];
}
