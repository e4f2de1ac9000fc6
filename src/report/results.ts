import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasBlob, writeDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import type { Failure } from "../oracle/failure.ts";
import { recordingsIn } from "../session/folder.ts";
import { PARTIAL_SUFFIX, replaceFile, writeAtomically } from "../system/files.ts";
import { copyAttachments, REPRO_FILE } from "../verify/recipe.ts";
import { hostWarning } from "./findings.ts";
import { resultPage, type Exhibit } from "./html/result-page.ts";
import { issueText } from "./issue.ts";
import { topicOf } from "./names.ts";
import { withoutLocalPaths } from "./privacy.ts";
import type { Dossier, Reproducer } from "./reproducer.ts";
import { reproScript } from "./script.ts";
import { SUMMARY_FORMAT, type FailureSummary, type Summary } from "./summary.ts";
import { writeZip } from "./zip.ts";

export interface RunFacts {
  readonly targets: Summary["targets"];
  readonly progress: () => Pick<Summary, "calls" | "seconds">;
  /** Folders of this machine that are to stay out of the files. */
  readonly localFolders: readonly string[];
}

const MAX_SHOWN = 200_000;

/** Keeps the result folder in step with the search. Writes go one at a time, and each file is replaced atomically. */
export class Results {
  private readonly saved = new Map<string, FailureSummary>();
  private readonly earlierOps = new Map<string, number>();
  private readonly latest = new Map<string, Reproducer>();
  private readonly waiting = new Map<string, () => Reproducer>();
  private readonly exhibits = new Map<string, Exhibit>();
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
    return this.inTurn(async () => {
      const newest = this.waiting.get(dir);
      if (!newest) return;
      this.waiting.delete(dir);
      await this.write(this.cleaned(newest()));
      await this.writeSummary(false);
    });
  }

  /** Adds what is needed to file the last saved reproducer as an issue. */
  publish(dir: string, dossier: Dossier): Promise<unknown> {
    return this.inTurn(async () => {
      const reproducer = this.latest.get(dir);
      if (!reproducer) return;
      const { dispatch, version } = dossier;
      const findings = {
        ...dossier.findings,
        table: dossier.findings.table.map((row) => ({
          ...row,
          detail: row.detail && this.clean(row.detail),
        })),
      };
      const { document, recipe, failure } = reproducer;
      const folder = join(this.path, dir);
      const summary = { ...reproducer.summary, dispatch: dispatch && true, phase: findings.phase };
      const program =
        hasBlob(document.text) || document.text.length > MAX_SHOWN
          ? undefined
          : Buffer.from(document.text, "latin1").toString();
      if (dispatch) await saveDocument(join(folder, "dispatch.mlir"), dispatch);
      await writeAtomically(
        join(folder, "issue.md"),
        issueText({ ...reproducer, summary }, findings, program, this.clean(version)),
      );
      await writeZip(folder, [
        REPRO_FILE,
        "repro.sh",
        "output.txt",
        ...(dispatch ? ["dispatch.mlir"] : []),
        ...recipe.attachments.keys(),
      ]);
      this.saved.set(dir, { ...summary, hostWarning: hostWarning(findings) });
      this.exhibits.set(dir, { ...dossier, findings, program, error: failure.details });
    });
  }

  async addSideFinding(failure: Failure, document: Document): Promise<void> {
    const file = `side-findings/${this.sideFindings.length + 1}-${topicOf(failure)}.mlir`;
    await mkdir(join(this.path, "side-findings"), { recursive: true });
    await saveDocument(join(this.path, file), document);
    this.sideFindings.push({ file, kind: failure.kind, message: this.clean(failure.message) });
  }

  /** Waits for the writes that are under way. */
  async settle(): Promise<void> {
    await this.queue;
  }

  async finish(complete: boolean): Promise<Summary> {
    const summary = await this.writeSummary(complete);
    await writeAtomically(join(this.path, "report.html"), resultPage(summary, this.exhibits));
    // They are large, and hold the model's data.
    if (complete) await rm(recordingsIn(this.path), { recursive: true, force: true });
    return summary;
  }

  private inTurn(work: () => Promise<void>): Promise<unknown> {
    return (this.queue = this.queue.then(work));
  }

  private async write(reproducer: Reproducer): Promise<void> {
    const { summary, failure, recipe, facts, document, output } = reproducer;
    const folder = join(this.path, summary.dir);
    await mkdir(folder, { recursive: true });
    await copyAttachments(recipe, folder);
    await saveDocument(join(folder, REPRO_FILE), document);
    await writeAtomically(join(folder, "repro.sh"), reproScript(recipe, failure, facts), 0o755);
    await writeAtomically(join(folder, "output.txt"), output);

    const wasOurs = (name: string): boolean =>
      /^((input|expected)-\d+\.\w+|dispatch\.mlir)$/.test(name) ||
      name.endsWith(PARTIAL_SUFFIX) ||
      !!this.latest.get(summary.dir)?.recipe.attachments.has(name);
    const stale = (await readdir(folder)).filter((name) => wasOurs(name) && !recipe.attachments.has(name));
    await Promise.all(stale.map((name) => rm(join(folder, name))));
    this.latest.set(summary.dir, reproducer);
    this.saved.set(summary.dir, summary);
  }

  private async writeSummary(complete: boolean): Promise<Summary> {
    const { progress } = this.facts;
    const targets = this.facts.targets.map(({ name, failures }) => ({
      name,
      failures: failures.map((message) => this.clean(message)),
    }));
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

  private cleaned({ summary, failure, output, ...rest }: Reproducer): Reproducer {
    const message = this.clean(failure.message);
    return {
      ...rest,
      summary: { ...summary, message },
      failure: { ...failure, message, details: this.clean(failure.details) },
      output: this.clean(output),
    };
  }

  private clean(text: string): string {
    return withoutLocalPaths(text, this.facts.localFolders);
  }
}

const saveDocument = (path: string, document: Document): Promise<void> =>
  replaceFile(path, (partial) => writeDocument(partial, document));
