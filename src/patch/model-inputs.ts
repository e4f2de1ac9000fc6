/** The inputs with which the whole model is run while it is patched, and the data that then flows through it. */
import type { Job } from "../input/job.ts";
import type { ParsedInput } from "../input/load.ts";
import { planRun } from "../input/run.ts";
import { argumentsOf } from "../mlir-edit/edits/signature.ts";
import type { Op } from "../mlir-edit/ir/ir.ts";
import { entryIn, functionName, publicFunctions } from "../oracle/data/entry.ts";
import { Recorder } from "../oracle/data/recorder.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { Case } from "../reduce/search/case.ts";
import { hasDynamicSize, plainSamples, type Sample } from "../rewrite/samples.ts";
import { callWith, inputsOf, type Original } from "../rewrite/trial.ts";
import type { Session } from "../session/session.ts";
import { narrowedTypes } from "../toolchains/running.ts";

/** A program of more bytes is not given to its framework unless the user asks for that, because it needs much memory. */
const MAX_BYTES = 2 ** 31;
const SIZES = 2;

export class ModelInputs {
  /** The function that is run. It is absent if the model has several, and nothing says which is meant. */
  readonly entry?: Op;
  private readonly own: Case[];
  private readonly recorder?: Recorder;
  private madeUpCases?: Promise<Case[]>;

  /** Only a `framework` runs the model here, because another target would have to compile it again and again. */
  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly model: ParsedInput,
    readonly framework?: ValueReference,
  ) {
    const [{ program }, { flags }] = [model, job.compiler];
    const { plan, inputs } = job.run ? planRun(job.run, program, flags, job.targets[0]?.reference) : {};
    const main = publicFunctions(program).find((op) => functionName(op) === "main");
    this.entry = entryIn(program, plan?.entry ?? main?.id ?? -1);
    this.own = inputs ? [{ program, flags, inputs }] : [];
    const options = { ...job.limits, signal: session.scope.deadline };
    this.recorder =
      framework &&
      this.entry &&
      new Recorder({ ...session, entry: this.entry.id, reference: framework, options });
  }

  /** Returns made-up inputs: of two sizes that the framework accepts, if the model has dynamic dimensions. */
  madeUp(): Promise<Case[]> {
    return (this.madeUpCases ??= this.makeUp());
  }

  /** Yields what the arguments of a piece of the model hold, in one run of the model after another. */
  async *recorded({ program, entry }: Original): AsyncIterable<Sample> {
    for (const runs of [() => this.own, () => this.madeUp()])
      for (const whole of await runs()) {
        const data = await this.recorder?.inputsFor({ ...whole, program }, [whole]);
        if (data) yield argumentsOf(entry).flatMap(({ id }) => data.get(id) ?? []);
      }
  }

  private async makeUp(): Promise<Case[]> {
    const { entry, framework, job, session } = this;
    const [{ program, source }, { flags }] = [this.model, job.compiler];
    if (!entry || !framework || source.bytes > MAX_BYTES) return [];
    const callee = { program, entry, narrowed: narrowedTypes(flags) };
    const options = { ...job.limits, signal: session.scope.deadline };
    const isLegal = async (sample: Sample): Promise<boolean> =>
      !hasDynamicSize(entry) ||
      !(await framework.evaluate(session.runner, source, callWith(callee, sample), options)).error;
    const cases: Case[] = [];
    for await (const sample of plainSamples(callee, isLegal))
      if (cases.push({ program, flags, inputs: inputsOf(entry, sample) }) === SIZES) break;
    return cases;
  }
}
