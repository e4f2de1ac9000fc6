import type { Job } from "../input/job.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { Prover } from "../rewrite/prover.ts";
import type { Session } from "../session/session.ts";
import { beforeDeadline } from "../system/scope.ts";
import type { FrameworkProcess } from "../toolchains/frameworks/framework-process.ts";

/** A model may mix the ops of two frameworks, so each failure gets the prover of its own ops' framework. */
export class Provers {
  private readonly byFramework = new Map<FrameworkProcess | undefined, Promise<Prover>>();

  constructor(
    private readonly job: Job,
    private readonly session: Session,
  ) {}

  /** `fallback` is the prover for a program whose ops belong to no framework. */
  async of(program: Program, fallback?: Prover): Promise<Prover> {
    const { job, session, byFramework } = this;
    const framework = await beforeDeadline(session.scope, () =>
      job.frameworks.of(program, { isWorthInstalling: true }),
    );
    if (!framework && fallback) return fallback;
    const settings = {
      reference: job.targets[0]?.reference,
      lookup: job.lookup,
      tolerance: job.run?.tolerance,
    };
    const prover = byFramework.get(framework) ?? Prover.create({ ...session, ...settings, framework });
    byFramework.set(framework, prover);
    return prover;
  }
}
