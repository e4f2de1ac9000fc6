/** The user's cache, which holds releases of IREE and Python environments. */
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { codeOf, EnvironmentError, explainFileFault } from "../system/errors.ts";

const ABANDONED_MS = 6 * 3600 * 1000;

export const cacheFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "mlir-shrink");

/**
 * Returns a folder in the cache, building it on first use. The folder is built under a temporary name and then renamed,
 * so two runs can safely build it at the same time.
 */
export async function cached(name: string, build: (folder: string) => Promise<void>): Promise<string> {
  const cache = cacheFolder();
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  const partial = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(join(cache, ".partial-")))
    .catch((error: unknown) => {
      throw new EnvironmentError(
        `Cannot install into ${cache} (${codeOf(error)}). Set XDG_CACHE_HOME to a folder that you can write to.`,
      );
    });
  await removeAbandoned(cache);
  try {
    await build(partial);
    await rename(partial, folder);
  } catch (error) {
    if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) throw explainFileFault(error);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return folder;
}

async function removeAbandoned(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((each) => each.startsWith(".partial-"))) {
    const path = join(cache, name);
    const changed = (await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_MS) await rm(path, { recursive: true, force: true });
  }
}
