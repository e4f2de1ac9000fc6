/** A rewrite counts only if the rewritten program compiles, and gives the values that a reference gets from the original. */
import type { Program } from "../mlir-edit/ir/ir.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { check, passes, type Checked } from "../oracle/check.ts";
import { CompiledModules } from "../oracle/compiled-modules.ts";
import { runsOnOtherGpu } from "../oracle/device-fit.ts";
import type { Failure } from "../oracle/failure.ts";
import { frameworkReference } from "../oracle/references/framework.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import type { ValueReference } from "../oracle/references/values.ts";
import type { RunOptions } from "../oracle/runner.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Test } from "../oracle/test.ts";
import { trivialTest } from "../oracle/trivial-test.ts";
import type { Session } from "../session/session.ts";
import { hashOf } from "../system/hash.ts";
import type { Tolerance } from "../tensors/tolerance.ts";
import type { FrameworkProcess } from "../toolchains/frameworks/framework-process.ts";
import {
  keyOfPipeline,
  onOtherTargets,
  runStageIn,
  targetIn,
  withoutRunStage,
  type Pipeline,
} from "../toolchains/pipeline.ts";
import { parseRunCommand, withRunStage } from "../toolchains/running.ts";
import { siblingOf, type ToolLookup } from "../toolchains/tools.ts";
import type { Sample } from "./samples.ts";
import { trialOf, trialWithoutReference, type Original, type Trial } from "./trial.ts";

export type Proof =
  /** Without `checkedAgainst`, the program compiles, and nothing here could check its values. */
  | { readonly verdict: "holds"; readonly checkedAgainst?: string }
  | { readonly verdict: "fails"; readonly failure?: Failure };

/** A claim says that a program works with some commands, and means the same as another program. */
export interface Claim {
  readonly original: Original;
  readonly rewritten: Program;
  readonly pipelines: readonly Pipeline[];
  readonly options: RunOptions;
  /** The rewrite is known to narrow what the program accepts, so only ordinary values are tried. */
  readonly isNarrowing?: boolean;
  /** The claim is about other flags or tools, so a run on another target would say nothing about its values. */
  readonly isAboutCommands?: boolean;
}

export interface ProverConfig extends Pick<Session, "runner" | "emit"> {
  readonly lookup: ToolLookup;
  readonly framework?: FrameworkProcess;
  /** The user's own reference, and how near to it they want results to be. */
  readonly reference?: ValueReference;
  readonly tolerance?: Tolerance;
}

/** A type of half the width is as near as this to the wider one, on ordinary values. */
const NARROWED: Tolerance = { rtol: 1e-4, atol: 1e-5 };

export const nameOfReference = ({ framework, release, pipeline }: ValueReference): string =>
  framework?.framework ?? release ?? (pipeline && targetIn(pipeline)) ?? "the expected outputs";

export class Prover {
  /** The layers of a model repeat, so the same claim is made again and again. */
  private readonly proofs = new Map<string, Promise<Proof>>();
  private readonly trials = new WeakMap<Original, Promise<Trial | undefined>>();
  private readonly running = new Map<string, Promise<Pipeline | undefined>>();

  private constructor(readonly config: ProverConfig) {}

  static async create(config: ProverConfig): Promise<Prover> {
    const modules = new CompiledModules(await config.lookup.scope.scratch.folder());
    // A rewritten program must not fail in any way, whatever `--match` asks for.
    return new Prover({ ...config, runner: config.runner.with({ modules, match: undefined }) });
  }

  async prove(claim: Claim): Promise<Proof> {
    const { original, rewritten, pipelines, isNarrowing, isAboutCommands } = claim;
    const texts = [original.program, rewritten].map((program) => print(program, "plain").text);
    let checkedAgainst: string | undefined;
    for (const pipeline of pipelines) {
      const key = hashOf(
        ...texts,
        ...keyOfPipeline(pipeline),
        `${isNarrowing} ${isAboutCommands} ${!original.failingSample}`,
      );
      const proving = this.proofs.get(key) ?? this.proveOn(pipeline, claim);
      this.proofs.set(key, proving);
      const proof = await proving;
      if (proof.verdict === "fails") return proof;
      checkedAgainst ??= proof.checkedAgainst;
    }
    return { verdict: "holds", checkedAgainst };
  }

  /** Proves that a program works as it is, with other flags or tools. */
  proveCommands(claim: Omit<Claim, "rewritten">): Promise<Proof> {
    return this.prove({ ...claim, rewritten: claim.original.program, isAboutCommands: true });
  }

  async compiles({ rewritten, pipelines, options }: Omit<Claim, "original">): Promise<Proof> {
    const source = fromDocument(print(rewritten, "plain"));
    return this.firstFailure(
      pipelines.map((pipeline) => ({ pipeline: withoutRunStage(pipeline), source })),
      options,
    );
  }

  /** Returns inputs on which the reference has run a program that has been proved. */
  async legalSample({
    original,
    pipelines: [pipeline],
    options,
  }: Omit<Claim, "rewritten">): Promise<Sample | undefined> {
    const trial = pipeline && (await this.trialFor(original, pipeline, options));
    return trial?.reference && trial.calls[0]?.inputs;
  }

  /** Returns the pipeline with a stage that runs the program, unless this machine cannot run what it compiles. */
  runningOn(pipeline: Pipeline): Promise<Pipeline | undefined> {
    const key = keyOfPipeline(pipeline).join("\0");
    const running = this.running.get(key) ?? this.tryRunning(pipeline);
    this.running.set(key, running);
    return running;
  }

  /** The references that can run any program, the most trusted first. */
  private async references(pipeline: Pipeline): Promise<ValueReference[]> {
    const { framework, reference, lookup } = this.config;
    return [
      ...(framework ? [await frameworkReference(framework, pipeline, lookup.cwd)] : []),
      ...(reference?.handlesAnyProgram && !reference.framework ? [reference] : []),
    ];
  }

  /** What a rewrite means does not depend on the target. So its values are checked on another if this one cannot run. */
  private async proveOn(pipeline: Pipeline, claim: Claim): Promise<Proof> {
    const { original, rewritten, options, isNarrowing, isAboutCommands } = claim;
    const own = await this.runningOn(pipeline);
    let running = own;
    for (const other of isAboutCommands ? [] : onOtherTargets(pipeline))
      running ??= await this.runningOn(other);
    const trial = running && (await this.trialFor(original, running, options));
    const compiled = own && trial ? undefined : await this.compiles({ ...claim, pipelines: [pipeline] });
    if (!running || !trial || compiled?.verdict === "fails") return compiled ?? { verdict: "fails" };

    const { reference, calls } = trial;
    const [source, tolerance] = [
      fromDocument(print(rewritten, "plain")),
      isNarrowing ? NARROWED : this.config.tolerance,
    ];
    const tests = calls
      .slice(0, isNarrowing ? 1 : undefined)
      .map((call) => ({ pipeline: running, source, call, reference, tolerance }));
    const proof = await this.firstFailure(tests, options);
    return proof.verdict === "holds" && reference
      ? { ...proof, checkedAgainst: nameOfReference(reference) }
      : proof;
  }

  /** The first test runs alone, because it compiles the program for the others, and most rewrites fail there. */
  private async firstFailure(tests: readonly Test[], options: RunOptions): Promise<Proof> {
    const { runner } = this.config;
    const run = (some: readonly Test[]): Promise<Checked[]> =>
      Promise.all(some.map((test) => runner.config.scope.track(check(runner, test, undefined, options))));
    const failing = (all: readonly Checked[]): Checked | undefined =>
      all.find(({ verdict }) => verdict !== "passes");
    const failed = failing(await run(tests.slice(0, 1))) ?? failing(await run(tests.slice(1)));
    return failed ? { verdict: "fails", failure: failed.outcome.failures[0] } : { verdict: "holds" };
  }

  private trialFor(original: Original, pipeline: Pipeline, options: RunOptions): Promise<Trial | undefined> {
    const find = async (): Promise<Trial | undefined> => {
      const others = onOtherTargets(pipeline).map((other) => pipelineReference(other));
      // Another target is asked only if there is no framework. It may run a program that the framework knows is illegal.
      for (const reference of [
        ...(await this.references(pipeline)),
        ...(this.config.framework ? [] : others),
      ]) {
        const trial = await trialOf(this.config.runner, original, reference, options);
        if (trial) return trial;
      }
      return trialWithoutReference(this.config.runner, original, others, options);
    };
    const trial = this.trials.get(original) ?? find();
    this.trials.set(original, trial);
    return trial;
  }

  private async tryRunning(given: Pipeline): Promise<Pipeline | undefined> {
    const { runner, lookup } = this.config;
    const [{ tool, flags }] = given;
    const trivial = flags.some(({ name }) => name === "compile-to") ? undefined : trivialTest(given);
    if (!trivial || !(runStageIn(given) ?? (await siblingOf(tool, "iree-run-module")))) return undefined;
    const pipeline = runStageIn(given)
      ? given
      : await withRunStage(given, parseRunCommand("", "--run", lookup.cwd), true, lookup);
    const options = { signal: lookup.scope.deadline, seconds: 60 };
    if (!(await passes(runner, { ...trivial, pipeline }, options))) return undefined;
    // A device that the user has chosen is where the program must work, whatever it was compiled for.
    return !runStageIn(given) && (await runsOnOtherGpu(runner, pipeline, options)) ? undefined : pipeline;
  }
}
