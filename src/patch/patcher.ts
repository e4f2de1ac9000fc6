/** The patcher takes a model past one blocker after another, and remembers what it has changed for each. */
import { withSettings } from "../explain/flag-search.ts";
import type { Blocker } from "../find/finder.ts";
import type { Job } from "../input/job.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Id, Program } from "../mlir-edit/ir/ir.ts";
import { kindOf } from "../mlir-edit/ir/traits.ts";
import type { Finding } from "../oracle/config.ts";
import { isGeneric } from "../reduce/search/case.ts";
import type { Prover } from "../rewrite/prover.ts";
import { limitsForProofs, subjectOf, worksWithFixedSizes } from "../rewrite/reproducer.ts";
import { CureSearch, type Subject } from "../rewrite/search.ts";
import type { Session } from "../session/session.ts";
import { clip, plural } from "../system/text.ts";
import type { Setting } from "../toolchains/toolchain.ts";
import { findFlag, type WorkingFlag } from "./flags.ts";
import type { ModelInputs } from "./model-inputs.ts";
import { patchSites, type Cured, type PatchedSites } from "./sites.ts";

/** What has been done about one failure of the model. */
export interface Treatment {
  /** The cure of each site that has been rewritten. */
  readonly cured: Map<Id, Cured>;
  flag?: WorkingFlag;
  /** The flags that have been used for this failure, including those that then did not help the whole model. */
  readonly triedFlags: Setting[];
  /** A way past that is not taken, because it narrows what the model accepts. */
  offer?: Cured | "fixed sizes";
  /** The targets on which the failure has no way past. */
  leftOn: readonly string[];
  /** The targets on which the rewrites work, if the failure has others. */
  curedOn?: readonly string[];
}

/** What a search has found for the sites of a blocker, on some of its targets. */
interface Attempt extends PatchedSites {
  readonly subject: Subject;
  readonly isCured: boolean;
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

  isBlocked(target: string): boolean {
    return [...this.treatments.values()].some(({ leftOn }) => leftOn.includes(target));
  }

  /** Marks a failure as one that has no way past yet, and returns its record. */
  open({ finding, targets }: Blocker): Treatment {
    const treatment = this.treatments.get(finding) ?? { cured: new Map(), triedFlags: [], leftOn: [] };
    const leftOn = [...new Set([...treatment.leftOn, ...targets])];
    this.treatments.set(finding, Object.assign(treatment, { leftOn }));
    return treatment;
  }

  /** Looks for a way past a blocker. If the blocker has been treated before, what was done then has not been enough. */
  async treat(blocker: Blocker): Promise<void> {
    const { session } = this;
    const { finding, pattern, sites } = blocker;
    session.scope.deadline.throwIfAborted();
    const treatment = this.open(blocker);
    treatment.flag = undefined;
    if (!pattern || !isGeneric(pattern.reproducer.best)) return;
    session.notify(
      `Looking for a way past "${clip(finding.failure.message, 100)}", at ${plural(sites.size, "site")} of ${kindOf(pattern.anchor)}`,
    );
    const targets = [...blocker.targets];
    const prover = await this.proverOf(pattern.reproducer.best.program);
    const onAll = await this.attempt(blocker, prover, targets);
    if (!onAll) return;
    if (onAll.isCured) return this.accept(blocker, onAll, targets);

    const flag = await findFlag(session, prover, pattern.reproducer, onAll.subject, treatment.triedFlags);
    if (flag) {
      treatment.triedFlags.push(flag.setting);
      treatment.flag = flag;
      return this.accept(blocker, { model: this.model, cured: new Map() }, targets);
    }
    // A rewrite may fail on some targets only, so the search is repeated on fewer targets to get the model running there.
    for (const some of fewerThan(targets)) {
      const onSome = await this.attempt(blocker, prover, some);
      if (!onSome?.isCured) continue;
      treatment.curedOn = some;
      return this.accept(blocker, onSome, some);
    }
    this.accept(blocker, onAll, []);
    treatment.offer =
      onAll.offer ?? ((await worksWithFixedSizes(prover, onAll.subject)) ? "fixed sizes" : undefined);
  }

  private async attempt(
    blocker: Blocker,
    prover: Prover,
    targets: readonly string[],
  ): Promise<Attempt | undefined> {
    const { job, inputs } = this;
    const { finding, pattern } = blocker;
    if (!pattern) return undefined;
    const { config, best, blame } = pattern.reproducer;
    const pipelines = job.targets
      .filter(({ name }) => targets.includes(name))
      .map(({ pipeline }) => withSettings(pipeline, this.settings));
    const failure = { wanted: finding.failure, pipelines, options: limitsForProofs(config, job.limits) };
    const subject = isGeneric(best) && subjectOf(best, { ...failure, blame });
    if (!subject) return undefined;

    // A site that fails again needs another cure, and one that is gone has been rewritten for another failure.
    const sites = graphOf(this.model).find(blocker.sites);
    const isRepeat = sites.some(({ id }) => this.treatments.get(finding)?.cured.has(id));
    const known = isRepeat ? undefined : await new CureSearch(prover, subject).find();
    const patched = await patchSites(this.model, sites, { prover, pattern, failure, known, inputs });
    return { ...patched, subject, isCured: blocker.sites.size > 0 && patched.cured.size === sites.length };
  }

  /** Makes the rewrites in the model. `targets` are those on which the failure is now gone. */
  private accept(blocker: Blocker, { model, cured }: PatchedSites, targets: readonly string[]): void {
    const treatment = this.open(blocker);
    for (const [id, each] of [...this.curesOfGoneSites(blocker), ...cured]) treatment.cured.set(id, each);
    treatment.leftOn = treatment.leftOn.filter((name) => !targets.includes(name));
    this.model = model;
  }

  private curesOfGoneSites({ sites }: Blocker): [Id, Cured][] {
    const cures = [...this.treatments.values()].flatMap(({ cured }) => [...cured.values()]);
    return [...sites].flatMap((id): [Id, Cured][] => {
      const found = cures.find(({ cure }) => cure.steps.some(({ replacements }) => replacements.has(id)));
      return found && !graphOf(this.model).op(id) ? [[id, found]] : [];
    });
  }
}

/** Returns the choices of some of the targets, the largest first: all but one, and then each alone. */
function fewerThan(targets: readonly string[]): string[][] {
  if (targets.length < 2) return [];
  const allButOne = targets.toReversed().map((left) => targets.filter((name) => name !== left));
  return targets.length === 2 ? allButOne : [...allButOne, ...targets.map((name) => [name])];
}
