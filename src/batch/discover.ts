import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { STATE_FOLDER } from "../session/folder.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { isDirectory } from "../system/files.ts";
import { PROGRAM_FILE } from "../toolchains/command.ts";
import type { BatchJob, Defaults } from "./job.ts";
import { readManifest } from "./manifest.ts";
import { suiteJobIn } from "./suites.ts";

const MANIFEST = /\.(ya?ml|json)$/i;

/** Finds the jobs in files, folders, globs and manifests, and returns them sorted by name. */
export async function discover(sources: readonly string[], defaults: Defaults): Promise<BatchJob[]> {
  const { cwd } = defaults;
  const jobs: BatchJob[] = [];
  for (const source of sources) {
    const isLiteral = existsSync(resolve(cwd, source));
    const paths = isLiteral
      ? [resolve(cwd, source)]
      : await glob(source, { cwd, absolute: true, onlyFiles: false, expandDirectories: false });
    const found: BatchJob[][] = [];
    for (const path of paths) {
      // A baseline knows a job by its name, so the name leaves out where the suite is checked out.
      const root = isLiteral && sources.length === 1 && isDirectory(path) ? path : cwd;
      found.push(
        MANIFEST.test(path) ? await readManifest(path, defaults) : jobsAt(resolve(path), root, defaults),
      );
    }
    if (found.flat().length === 0)
      throw new UsageError(
        `There is no model in ${source}${paths.length === 0 ? ": it does not exist" : ""}. Give .mlir, .mlirbc or .onnx files, folders of them, or a manifest.`,
      );
    jobs.push(...found.flat());
  }
  return numbered(jobs);
}

/** Removes duplicate jobs, numbers those that share a name so that every name is unique, and sorts them by name. */
export function numbered(jobs: readonly BatchJob[]): BatchJob[] {
  const distinct = [...new Map(jobs.map((job) => [JSON.stringify(job), job])).values()];
  const counts = new Map<string, number>();
  const named = distinct.map((job) => {
    counts.set(job.name, (counts.get(job.name) ?? 0) + 1);
    return counts.get(job.name) === 1 ? job : { ...job, name: `${job.name} (${counts.get(job.name)})` };
  });
  return named.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/**
 * Finds the jobs at a path. `above` has the real paths of the folders that lead here, so that a symbolic link back to
 * one of them is not followed.
 */
function jobsAt(path: string, root: string, defaults: Defaults, above: readonly string[] = []): BatchJob[] {
  const name = relative(root, path) || (path.split("/").at(-1) ?? path);
  if (!isDirectory(path)) return [{ ...defaults, name, input: path }];
  try {
    const real = realpathSync(path);
    if (above.includes(real)) return [];
    const job = suiteJobIn(path, defaults);
    if (job) return [{ ...job, name }];
    const entries = readdirSync(path);
    // A result folder is skipped, because its reproducers are not models of the suite.
    if (entries.includes(STATE_FOLDER)) return [];
    const wanted = entries.filter(
      (entry) => !entry.startsWith(".") && (PROGRAM_FILE.test(entry) || isDirectory(join(path, entry))),
    );
    return wanted.flatMap((entry) => jobsAt(join(path, entry), root, defaults, [...above, real]));
  } catch (error) {
    return [{ ...defaults, name, input: path, fault: messageOf(error) }];
  }
}
