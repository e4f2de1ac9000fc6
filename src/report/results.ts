import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeDocument, type Document } from "../mlir-edit/blobs.ts";
import type { Failure } from "../oracle/failure.ts";
import { replaceFile, writeAtomically } from "../system/files.ts";
import { topicOf } from "./names.ts";
import { withoutLocalPaths } from "./privacy.ts";
import { copyAttachments, REPRO_FILE, type Recipe } from "./recipe.ts";
import { reproScript, type ScriptFacts } from "./script.ts";
import { SUMMARY_FORMAT, type FailureSummary, type Summary } from "./summary.ts";

/** One failure's folder, at any stage of its reduction. */
export interface Reproducer {
  readonly summary: FailureSummary;
  readonly failure: Failure;
  readonly recipe: Recipe;
  readonly facts: ScriptFacts;
  /** With its RUN line. */
  readonly document: Document;
  readonly output: string;
}

export interface RunFacts {
  readonly targets: Summary["targets"];
  readonly progress: () => Pick<Summary, "calls" | "seconds">;
  /** Folders of this machine that are to stay out of the files. */
  readonly localFolders: readonly string[];
}

/** Keeps the result folder in step with the search. Writes go one at a time, and each file is replaced atomically. */
export class Results {
  private readonly saved = new Map<string, FailureSummary>();
  private readonly earlierOps = new Map<string, number>();
  private readonly attached = new Map<string, string[]>();
  private readonly waiting = new Map<string, () => Reproducer>();
  private readonly sideFindings: Summary["sideFindings"][number][] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private readonly path: string;
  private readonly facts: RunFacts;

  private constructor(path: string, facts: RunFacts) {
    this.path = path;
    this.facts = facts;
  }

  static async in(path: string, facts: RunFacts): Promise<Results> {
    const results = new Results(path, facts);
    const earlier = await readFile(join(path, "summary.json"), "utf8")
      .then((text) => JSON.parse(text) as Summary)
      .catch(() => undefined);
    for (const failure of earlier?.failures ?? []) {
      results.saved.set(failure.dir, failure);
      results.earlierOps.set(failure.dir, failure.ops.after);
    }
    return results;
  }

  /** Whether an earlier run left a smaller case. A resumed run retraces its steps, and must not undo them on disk. */
  resumedAhead(dir: string, ops: number): boolean {
    return (this.earlierOps.get(dir) ?? Infinity) < ops;
  }

  /** Of the versions that wait for their turn, only the newest is written. */
  save(dir: string, reproducer: () => Reproducer): Promise<unknown> {
    this.waiting.set(dir, reproducer);
    return (this.queue = this.queue.then(async () => {
      const newest = this.waiting.get(dir);
      if (!newest) return;
      this.waiting.delete(dir);
      await this.write(newest());
      await this.writeSummary(false);
    }));
  }

  addDispatch(dir: string, document: Document): Promise<void> {
    return replaceFile(join(this.path, dir, "dispatch.mlir"), (partial) => writeDocument(partial, document));
  }

  async addSideFinding(failure: Failure, document: Document): Promise<void> {
    const { kind, message } = failure;
    const file = `side-findings/${this.sideFindings.length + 1}-${topicOf(failure)}.mlir`;
    await mkdir(join(this.path, "side-findings"), { recursive: true });
    await replaceFile(join(this.path, file), (partial) => writeDocument(partial, document));
    this.sideFindings.push({ file, kind, message: this.clean(message) });
  }

  async finish(complete: boolean): Promise<Summary> {
    await this.queue;
    return this.writeSummary(complete);
  }

  private async write({ summary, failure, recipe, facts, document, output }: Reproducer): Promise<void> {
    const folder = join(this.path, summary.dir);
    const message = this.clean(summary.message);
    await mkdir(folder, { recursive: true });
    await copyAttachments(recipe, folder);
    await replaceFile(join(folder, REPRO_FILE), (partial) => writeDocument(partial, document));
    await writeAtomically(
      join(folder, "repro.sh"),
      reproScript(recipe, { ...failure, message }, facts),
      0o755,
    );
    await writeAtomically(join(folder, "output.txt"), this.clean(output));
    this.saved.set(summary.dir, { ...summary, message });
    const isStale = (name: string): boolean =>
      /^(input|expected)-\d+\./.test(name) && !recipe.attachments.has(name);
    const previous = this.attached.get(summary.dir) ?? [];
    const stale = (await readdir(folder)).filter(
      (name) => isStale(name) || (previous.includes(name) && !recipe.attachments.has(name)),
    );
    this.attached.set(summary.dir, [...recipe.attachments.keys()]);
    await Promise.all(stale.map((name) => rm(join(folder, name))));
  }

  private async writeSummary(complete: boolean): Promise<Summary> {
    const { targets, progress } = this.facts;
    const failures = [...this.saved.values()].sort((a, b) => parseInt(a.dir) - parseInt(b.dir));
    const summary = {
      format: SUMMARY_FORMAT,
      complete,
      ...progress(),
      targets,
      failures,
      sideFindings: this.sideFindings,
    } as const;
    await writeAtomically(join(this.path, "summary.json"), `${JSON.stringify(summary, null, 2)}\n`);
    return summary;
  }

  private clean(text: string): string {
    return withoutLocalPaths(text, this.facts.localFolders);
  }
}
