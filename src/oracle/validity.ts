import {
  changesAccesses,
  indexesByData,
  keepsLoopExits,
  keepsWaits,
  readsUndefined,
} from "../mlir-edit/ir/semantics.ts";
import { isText, type Module } from "../mlir-edit/module.ts";
import type { Case, TestRequest } from "../reduce/search/case.ts";
import { isFloating } from "../tensors/tensor.ts";
import { controlsFor, isFullyVerified } from "./controls.ts";
import type { Failure } from "./failure.ts";
import type { Probe } from "./probe.ts";
import type { Setup } from "./runner.ts";
import { attempt } from "./test-run.ts";

/** Decides whether a candidate is a program that a maintainer would accept, beyond what the verifier checks. */
export class Validity<P extends Module> {
  private readonly probe: Probe<P>;
  private hangControl?: Promise<number>;

  constructor(probe: Probe<P>) {
    this.probe = probe;
  }

  /** What can be told without compiling the candidate. */
  async allows(candidate: Case<P>, { parent, needsControl, signal }: TestRequest<P>): Promise<boolean> {
    const { wanted, start, plan } = this.probe.brief;
    const before: Module = start.program;
    const after: Module = candidate.program;
    if (isText(before) || isText(after)) return true;
    if (wanted.stage === "run" && !keepsWaits(before, after)) return false;
    if (wanted.kind === "numerics" && readsUndefined(before, after)) return false;
    if (wanted.kind === "runtime-hang" && (await this.controlOfHang()) < 0 && !keepsLoopExits(before, after))
      return false;
    if (!needsControl) return true;
    if (
      plan &&
      indexesByData(after) &&
      [...(candidate.inputs?.values() ?? [])].some(({ element }) => !isFloating(element))
    )
      return false;
    return (
      plan?.reference !== undefined ||
      this.needsNoControl(candidate) ||
      (await this.firstToHandle(parent, signal)) >= 0
    );
  }

  /** Whether what handled the parent also handles the candidate. A reference has been asked already. */
  async confirms(
    candidate: Case<P>,
    seen: Failure,
    { parent, needsControl, signal }: TestRequest<P>,
  ): Promise<boolean> {
    const { wanted, plan } = this.probe.brief;
    if (wanted.kind === "runtime-error" && (await this.mayBeMadeUp(seen, candidate, parent, signal)))
      return false;
    if (plan?.reference) return true;
    if (wanted.kind === "runtime-hang") {
      const control = this.controls(candidate)[await this.controlOfHang()];
      if (control) return this.handles(control, candidate, signal);
    }
    if (!needsControl) return true;
    for (const control of this.controls(candidate)) {
      if (await this.handles(control, candidate, signal)) return true;
      if (await this.handles(control, parent, signal)) return false;
    }
    return this.needsNoControl(candidate);
  }

  /** An edit that changes an offset or drops a wait can cause an error of its own, which shows in the numbers. */
  private async mayBeMadeUp(
    seen: Failure,
    candidate: Case<P>,
    parent: Case<P>,
    signal: AbortSignal,
  ): Promise<boolean> {
    if (
      seen.message === this.probe.brief.wanted.message ||
      isText(parent.program) ||
      isText(candidate.program)
    )
      return false;
    if (!changesAccesses(parent.program, candidate.program)) return false;
    return seen.message !== this.probe.suspectIn(await this.probe.run(parent, { signal }))?.message;
  }

  private needsNoControl({ program }: Case<P>): boolean {
    return !this.probe.brief.plan && isFullyVerified(program);
  }

  /** Any edit can make a loop endless, so for a hang every candidate is controlled. */
  private controlOfHang(): Promise<number> {
    return (this.hangControl ??= this.firstToHandle(
      this.probe.brief.start,
      this.probe.brief.conditions.signal,
    ));
  }

  private async firstToHandle(subject: Case<P>, signal?: AbortSignal): Promise<number> {
    for (const [position, control] of this.controls(subject).entries())
      if (await this.handles(control, subject, signal)) return position;
    return -1;
  }

  private controls(subject: Case<P>): Setup[] {
    const { setup, plan } = this.probe.brief;
    return plan?.reference ? [plan.reference] : controlsFor({ ...setup, flags: subject.flags });
  }

  private async handles(setup: Setup, subject: Case<P>, signal?: AbortSignal): Promise<boolean> {
    const { lab, brief } = this.probe;
    const { source, call } = this.probe.trialOf(subject);
    return (
      (await attempt(lab, { setup, source, call }, { ...brief.conditions, signal })).failures.length === 0
    );
  }
}
