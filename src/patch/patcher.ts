/** The patcher takes a model past one blocker after another, and remembers what it has changed for each. */
import { withSettings } from "../explain/flag-search.ts";
import type { Blocker } from "../find/finder.ts";
import type { Job } from "../input/job.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Program } from "../mlir-edit/ir/ir.ts";
import type { Finding } from "../oracle/config.ts";
import { isGeneric } from "../reduce/search/case.ts";
import type { Prover } from "../rewrite/prover.ts";
import { limitsForProofs, subjectOf, worksWithFixedSizes } from "../rewrite/reproducer.ts";
import { CureSearch } from "../rewrite/search.ts";
import type { Session } from "../session/session.ts";
import type { Setting } from "../toolchains/toolchain.ts";
import { findFlag, type WorkingFlag } from "./flags.ts";
import type { ModelInputs } from "./model-inputs.ts";
import { patchSites, type Cured } from "./sites.ts";

/** What has been done about one failure of the model. */
export interface Treatment {
  /** The cure of each site that has been rewritten. */
  readonly cured: Map<Id, Cured>;
  flag?: WorkingFlag;
  /** The flags that have been used for this failure, including those that then did not help the whole model. */
  readonly triedFlags: Setting[];
  /** A way past that is not taken, because it narrows what the model accepts. */
  offer?: Cured | "fixed sizes";
  isLeft: boolean;
}

export class Patcher {
  readonly treatments = new Map<Finding, Treatment>();
  model: Program;

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly proverOf: (program: Program) => Promise<Prover>,
    private readonly inputs: ModelInputs,
    private readonly original: Program,
  ) {
    this.model = original;
  }

  get hasChanges(): boolean {
    return this.model !== this.original || this.settings.length > 0;
  }

  /** The settings that have to be added to the user's flags. */
  get settings(): Setting[] {
    return [...this.treatments.values()].flatMap(({ flag }) => flag?.setting ?? []);
  }

  /** Marks a failure as one that has no way past yet, and returns its record. */
  open({ finding }: Blocker): Treatment {
    const treatment = this.treatments.get(finding) ?? { cured: new Map(), triedFlags: [], isLeft: true };
    this.treatments.set(finding, Object.assign(treatment, { isLeft: true }));
    return treatment;
  }

  /** Looks for a way past a blocker. If the blocker has been treated before, what was done then has not been enough. */
  async treat(blocker: Blocker): Promise<void> {
    const { job, session, inputs } = this;
    const { finding, pattern, targets } = blocker;
    const treatment = Object.assign(this.open(blocker), { flag: undefined });
    if (!pattern) return;
    const { config, best, blame } = pattern.reproducer;
    if (!isGeneric(best)) return;
    const pipelines = job.targets
      .filter(({ name }) => targets.has(name))
      .map(({ pipeline }) => withSettings(pipeline, this.settings));
    const failure = { wanted: finding.failure, pipelines, options: limitsForProofs(config, job.limits) };
    const subject = subjectOf(best, { ...failure, blame });
    if (!subject) return;
    const prover = await this.proverOf(best.program);

    // A site that fails again needs another cure, and one that is gone has been rewritten for another failure.
    const sites = graphOf(this.model).find(blocker.sites);
    const isRepeat = sites.some(({ id }) => treatment.cured.has(id));
    const known = isRepeat ? undefined : await new CureSearch(prover, subject).find();
    const { model, cured, offer } = await patchSites(this.model, sites, {
      prover,
      pattern,
      failure,
      known,
      inputs,
    });

    const isCured = blocker.sites.size > 0 && cured.size === sites.length;
    const flag = isCured
      ? undefined
      : await findFlag(session, prover, pattern.reproducer, subject, treatment.triedFlags);
    if (flag) {
      treatment.triedFlags.push(flag.setting);
      Object.assign(treatment, { flag, isLeft: false });
      return;
    }
    this.model = model;
    for (const [id, each] of [...this.curesOfGoneSites(blocker), ...cured]) treatment.cured.set(id, each);
    treatment.isLeft = !isCured;
    if (!isCured)
      treatment.offer = offer ?? ((await worksWithFixedSizes(prover, subject)) ? "fixed sizes" : undefined);
  }

  private curesOfGoneSites({ sites }: Blocker): [Id, Cured][] {
    const cures = [...this.treatments.values()].flatMap(({ cured }) => [...cured.values()]);
    return [...sites].flatMap((id): [Id, Cured][] => {
      const found = cures.find(({ cure }) => cure.steps.some(({ replacements }) => replacements.has(id)));
      return found && !graphOf(this.model).op(id) ? [[id, found]] : [];
    });
  }
}
