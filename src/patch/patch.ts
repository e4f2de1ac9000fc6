/**
 * Implements `--patch`: takes the model past each blocker, tests the whole of it, and goes on with the failures that
 * show only then.
 */
import { link, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withSettings } from "../explain/flag-search.ts";
import { findLaterBlockers } from "../find/blockers/blockers.ts";
import type { Found } from "../find/find.ts";
import type { Blocker, FindingSink } from "../find/finder.ts";
import type { Job } from "../input/job.ts";
import { isParsed, type ParsedInput } from "../input/load.ts";
import { frameworkReference } from "../oracle/references/framework.ts";
import { copyPatchFiles, PATCH_SCRIPT, PATCHED_MLIR } from "../result/patch-files.ts";
import { summaryIn } from "../result/summary.ts";
import { Prover } from "../rewrite/prover.ts";
import type { Session } from "../session/session.ts";
import { beforeDeadline } from "../system/scope.ts";
import { clip } from "../system/text.ts";
import { writeOnnx, writtenModel } from "./model-files.ts";
import { ModelInputs } from "./model-inputs.ts";
import { Patcher } from "./patcher.ts";
import { Provers } from "./provers.ts";
import { recordOf, type PatchRecord } from "./record.ts";
import { confirmedScript } from "./script.ts";
import { tryWholeModel, type TargetVerdict } from "./whole-model.ts";

/** Each round costs at least two compiles of the whole model. */
const MAX_ROUNDS = 6;

/** Writes the patch's files into the result folder. `sink` receives the failures that only the patched model shows. */
export async function patchModel(
  job: Job,
  session: Session,
  found: Found,
  sink?: FindingSink,
): Promise<PatchRecord | undefined> {
  const { scope, warn } = session;
  const { input } = found;
  if (!isParsed(input)) return void warn("--patch needs a program that has a generic form.");
  const started = scope.seconds();
  const provers = new Provers(job, session);
  const prover = await provers.of(input.program);
  const { framework } = prover.config;
  const { pipeline = [job.compiler] as const } = job.targets[0] ?? {};
  const values = framework && (await frameworkReference(framework, pipeline, job.lookup.cwd));
  const inputs = new ModelInputs(job, session, input, values);
  const patcher = new Patcher(job, session, (program) => provers.of(program, prover), inputs, input.program);
  const rounds = new Rounds(job, session, prover, patcher, input, inputs, sink);
  await rounds.run(found.blockers);
  scope.signal.throwIfAborted();
  // A run that has been cut short must not replace the patch that an earlier run has made.
  const earlier = scope.deadline.aborted ? (await summaryIn(session.folder))?.patch : undefined;
  if (earlier && (earlier.passes || patcher.model === input.program)) return undefined;

  const { verdicts } = rounds;
  const folder = await scope.scratch.folder();
  const treatments = [...patcher.treatments.values()];
  const script = await beforeDeadline(scope, () => confirmedScript(prover, treatments));
  if (script) await writeFile(join(folder, PATCH_SCRIPT), script.text);
  const isRewritten = patcher.model !== input.program;
  if (patcher.hasChanges)
    await link(await (await rounds.written()).source.pathIn(folder), join(folder, PATCHED_MLIR));
  const trouble =
    isRewritten && input.onnxModel && framework && (await writeOnnx(input, patcher.model, framework, folder));
  if (trouble) warn(`There is no patched.onnx: ${clip(trouble, 300)}`);
  const record = await recordOf({ job, patcher, verdicts, script, folder, printer: input.printer, started });
  await copyPatchFiles(folder, session.folder);
  return record;
}

class Rounds {
  /** The verdicts on the model as it is now, by the name of each target on which it has been tested since it was changed. */
  readonly verdicts = new Map<string, TargetVerdict>();
  private readonly blockers: Blocker[] = [];
  private file?: ParsedInput;

  constructor(
    private readonly job: Job,
    private readonly session: Session,
    private readonly prover: Prover,
    private readonly patcher: Patcher,
    private readonly original: ParsedInput,
    private readonly inputs: ModelInputs,
    private readonly sink?: FindingSink,
  ) {}

  /** Ends once each target passes or has a failure with no way past, or the budget has run out. */
  async run(first: readonly Blocker[]): Promise<void> {
    const { patcher, session } = this;
    this.blockers.push(...first);
    for (let [round, open] = [1, first]; open.length > 0; round++) {
      for (const blocker of open) patcher.open(blocker);
      if (round > MAX_ROUNDS) return;
      this.verdicts.clear();
      for (const blocker of open) await beforeDeadline(session.scope, () => patcher.treat(blocker));
      open = (await beforeDeadline(session.scope, () => this.testWholeModel())) ?? [];
    }
  }

  async written(): Promise<ParsedInput> {
    const { model } = this.patcher;
    if (this.file?.program !== model)
      this.file = await writtenModel(this.original, model, this.session.scope);
    return this.file;
  }

  /** Returns the blockers that the patched model still has, each with the sites at which it has them. */
  private async testWholeModel(): Promise<Blocker[]> {
    const { session, prover, patcher, inputs, original, blockers } = this;
    const targets = this.job.targets
      .filter(({ name }) => !patcher.isBlocked(name))
      .map((target) => ({ ...target, pipeline: withSettings(target.pipeline, patcher.settings) }));
    if (targets.length === 0 || !patcher.hasChanges) return [];
    session.notify("Trying the whole patched model");
    const whole = { job: { ...this.job, targets }, prover, inputs, original, patched: await this.written() };
    const verdicts = await Promise.all(
      targets.map(
        async (target) => [target.name, await session.scope.track(tryWholeModel(whole, target))] as const,
      ),
    );
    for (const [name, verdict] of verdicts) this.verdicts.set(name, verdict);
    const open: Blocker[] = [];
    for (const { job, target, failures } of verdicts.flatMap(([, { failing }]) => failing ?? []))
      for (const later of await findLaterBlockers(job, session, whole.patched, target, failures, blockers)) {
        open.push(later);
        await this.report(later, whole.patched);
      }
    return open;
  }

  private async report(later: Blocker, patched: ParsedInput): Promise<void> {
    const known = this.blockers.find(({ finding }) => finding === later.finding);
    if (known) {
      for (const id of later.sites) known.sites.add(id);
      for (const name of later.targets) known.targets.add(name);
    } else this.blockers.push(later);
    await this.sink?.addBlocker(known ?? later, patched);
  }
}
