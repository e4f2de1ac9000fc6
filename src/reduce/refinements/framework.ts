import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { elementCount } from "../../mlir-edit/ir/types.ts";
import type { Module } from "../../mlir-edit/module.ts";
import { byteLength } from "../../mlir-edit/syntax/blobs.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { OracleConfig } from "../../oracle/config.ts";
import { entryIn } from "../../oracle/data/entry.ts";
import { madeUpInput } from "../../oracle/data/feed.ts";
import { parametersIn } from "../../oracle/references/framework.ts";
import { FrameworkFinder } from "../../toolchains/frameworks/finder.ts";
import type { FrameworkCall } from "../../toolchains/frameworks/framework-process.ts";
import type { History } from "../history.ts";
import { isGeneric, type Case, type TestRequest } from "../search/case.ts";
import type { FrameworkOpinion, Refinement, Restart, ResultFacts } from "./refinement.ts";

/** Programs and arguments above these limits are not given to the framework, because they would take it too long. */
const MAX_BYTES = 1 << 20;
const MAX_ELEMENTS = 32 << 20;
export const FRAMEWORK_SECONDS = 60;

/** Makes the call that gives a case to its framework, with the case's own inputs or else with generated ones. */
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
  const data = args.map((arg, i) => inputs?.get(arg.id) ?? madeUpInput(program, arg, i, new Map()));
  if (!data.every((tensor) => tensor !== undefined)) return undefined;
  return { program, entry, inputs: data, areInputsMadeUp: !inputs, parameters: parametersIn(pipeline, cwd) };
}

/**
 * This refinement asks the framework that a program came from whether the program is legal, because no MLIR verifier
 * knows all of the framework's rules.
 */
export class FrameworkControl<P extends Module> implements Refinement<P> {
  /** Once the framework has rejected a result, it must accept every later candidate. */
  private isRequired = false;
  private reviewed?: { readonly best: Case<P>; readonly opinion?: FrameworkOpinion };

  constructor(
    private readonly frameworks: FrameworkFinder,
    private readonly config: OracleConfig,
    private readonly cwd: string,
  ) {}

  /**
   * Risky edits, such as resizing, often break a framework's rules. Asking the framework about each of them at once
   * saves a second search.
   */
  async allows(
    candidate: Case<Module>,
    { parent, needsControl, signal }: TestRequest<Module>,
  ): Promise<boolean> {
    if (this.isRequired) return this.accepts(candidate, signal);
    const isRejected = needsControl && (await this.opinionOn(candidate, signal))?.objection !== undefined;
    return !isRejected || !(await this.accepts(parent, signal));
  }

  /** If the framework rejects the result, the search starts again from the latest case that the framework accepts. */
  async *review(history: History<P>): AsyncIterable<Restart<P>> {
    const { signal } = this.config.options;
    let opinion = await this.opinionOn(history.last, signal);
    for (const from of opinion?.objection === undefined ? [] : history.newestFirst.slice(1)) {
      this.isRequired = await this.accepts(from, signal);
      if (!this.isRequired) continue;
      yield { from };
      opinion = await this.opinionOn(history.last, signal);
      break;
    }
    this.reviewed = { best: history.last, opinion };
  }

  factsAbout(best: Case<P>): Partial<ResultFacts> {
    return this.reviewed?.best === best ? { opinion: this.reviewed.opinion } : {};
  }

  async accepts(testCase: Case<Module>, signal?: AbortSignal): Promise<boolean> {
    const opinion = await this.opinionOn(testCase, signal);
    return !!opinion && opinion.objection === undefined;
  }

  /** Asks the framework about a case. Returns undefined if no framework is available, or if it cannot tell. */
  async opinionOn(testCase: Case<Module>, signal?: AbortSignal): Promise<FrameworkOpinion | undefined> {
    // A framework that is the reference has already run every candidate, and so accepts it.
    const { framework: reference } = this.config.plan?.reference ?? {};
    if (reference) return reference;
    if (!isGeneric(testCase) || byteLength(print(testCase.program, "plain").text) > MAX_BYTES)
      return undefined;
    const process = await this.frameworks.of(testCase.program);
    const call = process && frameworkCallOf(this.config, testCase, this.cwd);
    if (!call) return undefined;
    const answer = await process.check(call, { signal, seconds: FRAMEWORK_SECONDS });
    const framework = { framework: process.framework.name, version: await process.version() };
    if ("error" in answer)
      return answer.isInconclusive ? undefined : { ...framework, objection: answer.error };
    return answer.isLegal ? framework : undefined;
  }
}
