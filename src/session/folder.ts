import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { LimitError } from "../mlir-edit/syntax/limits.ts";
import { codeOf, NothingFailsError, UsageError } from "../system/errors.ts";
import { isDirectory, removePartials, writeAtomically } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import type { Scope } from "../system/scope.ts";
import type { Scratch } from "../system/scratch.ts";

export const STATE_FOLDER = ".mlir-shrink";
const STATE_FORMAT = 1;

/** A hash for each thing that a run's results depend on. The names appear in a message when they change. */
export type Fingerprint = Readonly<Record<string, string>>;

export const stateFileIn = (folder: string): string => join(folder, STATE_FOLDER, "state.json");

export const journalIn = (folder: string): string => join(folder, STATE_FOLDER, "journal.jsonl");

export const recordingsIn = (folder: string): string => join(folder, STATE_FOLDER, "recordings");

/**
 * Makes a result folder, or reopens one with the same fingerprint, and locks it until the scope ends. Anything else
 * at that path is refused, never overwritten.
 */
export async function lockResultFolder(path: string, fingerprint: Fingerprint, scope: Scope): Promise<void> {
  const locked = lockedFolders.get(scope.scratch) ?? new Set();
  if (!locked.has(path)) await lock(path, scope);
  lockedFolders.set(scope.scratch, locked.add(path));
  await checkFingerprint(path, fingerprint);
}

/**
 * The folders that each run has locked. A folder can be opened twice: a script's folder is locked before the script
 * runs, and gets its fingerprint once the compiles are known.
 */
const lockedFolders = new WeakMap<Scratch, Set<string>>();

async function lock(path: string, scope: Scope): Promise<void> {
  const state = join(path, STATE_FOLDER);
  const wasThere = existsSync(path);
  if (wasThere && !isDirectory(path))
    throw new UsageError(`${path} is a file, not a folder. Choose another with -o.`);
  if (wasThere && !existsSync(state) && (await holdsResults(path))) {
    throw new UsageError(
      `The folder ${path} holds something other than a result of mlir-shrink. Choose another with -o.`,
    );
  }
  await mkdir(state, { recursive: true }).catch((error: unknown) => {
    if (codeOf(error) !== "ENOTDIR") throw error;
    throw new UsageError(
      `Cannot make the folder ${path}: part of its path is a file. Choose another with -o.`,
    );
  });
  const taken = tryLock(join(state, "lock"));
  if ("heldBy" in taken)
    throw new UsageError(
      `Another mlir-shrink (process ${taken.heldBy}) is working in ${path}. Wait for it, or choose another folder with -o.`,
    );
  scope.defer(() => taken.release());
  await removePartials(path);

  // If the command is refused before there are results, the state and any newly made folder are removed.
  scope.defer(async (error) => {
    const wasRefused = [UsageError, NothingFailsError, LimitError].some((type) => error instanceof type);
    if (!wasRefused || (await holdsResults(path))) return;
    await rm(state, { recursive: true, force: true });
    if (!wasThere) await rmdir(path);
  });
}

/**
 * Locks a result folder in order to add to its files, whatever job it was made for. The folder may have been copied
 * without its state folder.
 */
export async function lockStoredResult(path: string, scope: Scope): Promise<void> {
  await mkdir(join(path, STATE_FOLDER), { recursive: true });
  await lockResultFolder(path, {}, scope);
}

/** A folder with another fingerprint is refused if it holds results, and is reset if not. */
async function checkFingerprint(path: string, fingerprint: Fingerprint): Promise<void> {
  const stored = await readState(path);
  if (stored && stored.format > STATE_FORMAT)
    throw new UsageError(
      `${path} was written by a newer mlir-shrink. Upgrade, or choose another folder with -o.`,
    );
  const [known, parts] = [stored?.fingerprint ?? {}, Object.keys(fingerprint)];
  // A folder from an earlier release may lack some parts of the fingerprint, so only the shared parts are compared. A
  // folder that shares no part is from another kind of run.
  const shared = parts.filter((part) => part in known);
  const changed = shared.length === 0 ? parts : shared.filter((part) => known[part] !== fingerprint[part]);
  if (changed.length === 0) return shared.length < parts.length ? writeState(path, fingerprint) : undefined;
  if (stored && (await holdsResults(path))) {
    throw new UsageError(
      `The ${changed.join(" and the ")} changed since the results in ${path} were made, so they cannot be resumed. Delete that folder, or choose another with -o.`,
    );
  }
  for (const stale of [journalIn(path), recordingsIn(path)])
    await rm(stale, { recursive: true, force: true });
  await writeState(path, fingerprint);
}

/** Lets the next run resume in the folder whatever its command is. */
export async function forgetCommand(folder: string): Promise<void> {
  const { command, ...fingerprint } = (await storedFingerprint(folder)) ?? {};
  if (command !== undefined) await writeState(folder, fingerprint);
}

const writeState = (folder: string, fingerprint: Fingerprint): Promise<void> =>
  writeAtomically(stateFileIn(folder), JSON.stringify({ format: STATE_FORMAT, fingerprint }));

const readState = (folder: string): Promise<{ format: number; fingerprint?: Fingerprint } | undefined> =>
  readFile(stateFileIn(folder), "utf8")
    .then((text) => JSON.parse(text) as { format: number })
    .catch(() => undefined);

export const storedFingerprint = async (folder: string): Promise<Fingerprint | undefined> =>
  (await readState(folder))?.fingerprint;

const holdsResults = async (path: string): Promise<boolean> =>
  (await readdir(path)).some((name) => name !== STATE_FOLDER);
