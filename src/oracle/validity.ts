import { graphOf } from "../mlir-edit/ir/graph.ts";
import { indexesByData, keepsWaits } from "../mlir-edit/ir/semantics.ts";
import { hasTrait } from "../mlir-edit/ir/traits.ts";
import type { Module } from "../mlir-edit/module.ts";
import { isGeneric, type Case, type TestRequest } from "../reduce/search/case.ts";
import { isFloating } from "../tensors/tensor.ts";
import { controlsFor, type Pipeline } from "../toolchains/pipeline.ts";
import { passes } from "./check.ts";
import { pipelineOf, referenceForAnyProgram, testOf, type OracleConfig } from "./config.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Runner } from "./runner.ts";

/**
 * Decides whether a candidate is a program that a maintainer would accept, beyond what the verifier checks. The main
 * evidence is a control: another pipeline that passed on the program before an edit, and so must pass after it.
 */
export class Validity {
  private inputControl?: Promise<number>;

  constructor(
    private readonly runner: Runner,
    private readonly config: OracleConfig,
  ) {}

  /** Whether the candidate passes the checks that can be made without compiling its program. */
  async allows(
    candidate: Case<Module>,
    { parent, needsControl, signal }: TestRequest<Module>,
  ): Promise<boolean> {
    const { wanted, start, plan, healthy, pipeline, options } = this.config;
    const onHealthy = healthy && { pipeline: pipelineOf(pipeline, candidate), source: healthy };
    if (onHealthy && !(await passes(this.runner, onHealthy, { ...options, signal }))) return false;
    if (!isGeneric(start) || !isGeneric(candidate)) return true;
    if (wanted.stage === "run" && !keepsWaits(start.program, candidate.program)) return false;
    const hasReference = referenceForAnyProgram(plan) !== undefined;
    const hasControl = hasReference || (await this.requiredControlIndex()) >= 0;
    if (rulesOf(wanted).allows?.(start.program, candidate.program, hasControl) === false) return false;
    if (!needsControl) return true;
    // Integer inputs may be used as indices, which could be out of range once a shape has been made smaller.
    const hasIntegers = [...(candidate.inputs?.values() ?? [])].some(({ element }) => !isFloating(element));
    if (plan && hasIntegers && indexesByData(candidate.program)) return false;
    return (
      hasReference ||
      (await this.isKnownToBeLegal(candidate, signal)) ||
      (await this.firstPassingIndex(parent, signal)) >= 0
    );
  }

  /**
   * Whether an edited program still passes with other commands, such as those for another target, that passed before
   * the edit. If those commands now fail too, the edit has probably broken the program.
   */
  async passesControls(
    candidate: Case<Module>,
    { parent, needsControl, signal }: TestRequest<Module>,
  ): Promise<boolean> {
    // The test has already run this program elsewhere to get its expected results, so no second check that the program
    // is valid is needed.
    if (referenceForAnyProgram(this.config.plan)) return true;
    const controls = this.controlsOf(candidate);
    const required = controls[await this.requiredControlIndex()];
    if (required) return this.passes(required, candidate, signal);
    if (!needsControl) return true;
    for (const control of controls) {
      if (await this.passes(control, candidate, signal)) return true;
      if (await this.passes(control, parent, signal)) return false;
    }
    return this.isKnownToBeLegal(candidate, signal);
  }

  /** Whether the verifiers of the ops, or else the framework, vouch for a program that no other target compiles. */
  private async isKnownToBeLegal(candidate: Case<Module>, signal: AbortSignal): Promise<boolean> {
    const { plan, frameworkAccepts } = this.config;
    if (plan || !isGeneric(candidate)) return false;
    const isVerified = !graphOf(candidate.program).ops.some((op) => hasTrait(op, "unverified"));
    return isVerified || !!(await frameworkAccepts?.(candidate, signal));
  }

  /**
   * Some kinds of failure require every edited program to pass with other commands, such as those for another target.
   * Returns the index in `controlsOf` of the commands to use, or -1 if none are required or none pass on the input.
   */
  private async requiredControlIndex(): Promise<number> {
    const { wanted, start, options } = this.config;
    if (!rulesOf(wanted).controlsEveryEdit) return -1;
    return (this.inputControl ??= this.firstPassingIndex(start, options.signal));
  }

  /**
   * Tries the program with each alternative to the failing commands, such as another target. Returns the index in
   * `controlsOf` of the first alternative that passes, or -1.
   */
  private async firstPassingIndex(testCase: Case<Module>, signal?: AbortSignal): Promise<number> {
    for (const [position, control] of this.controlsOf(testCase).entries())
      if (await this.passes(control, testCase, signal)) return position;
    return -1;
  }

  private controlsOf(testCase: Case<Module>): Pipeline[] {
    return controlsFor(pipelineOf(this.config.pipeline, testCase));
  }

  private passes(pipeline: Pipeline, testCase: Case<Module>, signal?: AbortSignal): Promise<boolean> {
    const { source, call } = testOf(this.config, testCase);
    return passes(this.runner, { pipeline, source, call }, { ...this.config.options, signal });
  }
}
