import { FrameworkFinder } from "../../toolchains/frameworks/finder.ts";
import type { FrameworkCall } from "../../toolchains/frameworks/framework-process.ts";
import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { elementCount } from "../../mlir-edit/ir/types.ts";
import type { Module } from "../../mlir-edit/module.ts";
import { byteLength } from "../../mlir-edit/syntax/blobs.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { OracleConfig } from "../../oracle/config.ts";
import { entryIn } from "../../oracle/data/entry.ts";
import type { FrameworkVersion } from "../../oracle/references/values.ts";
import { parametersIn } from "../../oracle/references/framework.ts";
import { seededTensor } from "../../tensors/seeded.ts";
import { isGeneric, type Case, type TestRequest } from "../search/case.ts";

/** Larger programs and arguments would take the framework too long. */
const MAX_BYTES = 1 << 20;
const MAX_ELEMENTS = 32 << 20;
export const FRAMEWORK_SECONDS = 60;

export interface FrameworkOpinion extends FrameworkVersion {
  /** Why it rejects the program, if it does. */
  readonly objection?: string;
}

/** The call that shows a case to its framework: with its own inputs, or else with made-up ones. */
export function frameworkCallOf(
  { plan, pipeline }: OracleConfig,
  testCase: Case<Module>,
  cwd: string,
): FrameworkCall | undefined {
  if (!isGeneric(testCase)) return undefined;
  const { program, inputs } = testCase;
  const entry = entryIn(program, plan?.entry ?? -1);
  const args = entry ? argumentsOf(entry) : [];
  if (!entry || args.some(({ type }) => (elementCount(type) ?? 0) > MAX_ELEMENTS)) return undefined;
  const data = args.map(({ id, type }, i) => inputs?.get(id) ?? seededTensor(type, i, new Map()));
  if (!data.every((tensor) => tensor !== undefined)) return undefined;
  return { program, entry, inputs: data, areInputsMadeUp: !inputs, parameters: parametersIn(pipeline, cwd) };
}

/** Asks the framework that a program came from whether it is legal, since no verifier of MLIR knows all its rules. */
export class FrameworkControl {
  private isRequired = false;

  constructor(
    private readonly frameworks: FrameworkFinder,
    private readonly config: OracleConfig,
    private readonly cwd: string,
  ) {}

  /** The edits that need a control break a framework's rules so often that it is asked at once, to save a second search. */
  async allows(
    candidate: Case<Module>,
    { parent, needsControl, signal }: TestRequest<Module>,
  ): Promise<boolean> {
    if (this.isRequired) return isAccepting(await this.opinionOn(candidate, signal));
    const isRejected = needsControl && (await this.opinionOn(candidate, signal))?.objection !== undefined;
    return !isRejected || !isAccepting(await this.opinionOn(parent, signal));
  }

  /** The first of these cases that the framework accepts. If there is one, it must accept every later candidate too. */
  async requireFrom<P extends Module>(
    cases: readonly Case<P>[],
    signal: AbortSignal,
  ): Promise<Case<P> | undefined> {
    for (const testCase of cases) {
      this.isRequired = isAccepting(await this.opinionOn(testCase, signal));
      if (this.isRequired) return testCase;
    }
    return undefined;
  }

  /** Undefined if no framework is at hand, or if it cannot tell. */
  async opinionOn(testCase: Case<Module>, signal: AbortSignal): Promise<FrameworkOpinion | undefined> {
    // A reference has run every candidate already.
    const { framework: reference } = this.config.plan?.reference ?? {};
    if (reference) return reference;
    const call = frameworkCallOf(this.config, testCase, this.cwd);
    if (!call || byteLength(print(call.program, "plain").text) > MAX_BYTES) return undefined;
    const process = await this.frameworks.of(call.program);
    if (!process) return undefined;
    const answer = await process.check(call, { signal, seconds: FRAMEWORK_SECONDS });
    const framework = { framework: process.framework.name, version: await process.version() };
    if ("error" in answer)
      return answer.isInconclusive ? undefined : { ...framework, objection: answer.error };
    return answer.isLegal ? framework : undefined;
  }
}

const isAccepting = (opinion: FrameworkOpinion | undefined): boolean =>
  !!opinion && opinion.objection === undefined;
