/** A result folder stores the compiles of its script, so that resuming does not need to run the script again. */
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { checksResults, type Capture } from "../input/script/capture.ts";
import { labelOf, type Compile } from "../input/script/compile.ts";
import type { ShrinkOptions } from "../options.ts";
import { areUnchanged, isDirectory, isFile, writeAtomically } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { takeVariables } from "../toolchains/command.ts";
import { mayBeSecret } from "../toolchains/shell-text.ts";
import { STATE_FOLDER } from "./folder.ts";
import { identityOf } from "./ownership.ts";

const scriptCall = z.object({
  from: z.enum(["script-call", "script-example"]),
  function: z.string().optional(),
  data: z.object({ inputs: z.array(z.string()), folder: z.string() }).optional(),
});

const captureFile = z.object({
  format: z.literal(1),
  key: z.string(),
  stamps: z.record(z.string(), z.string()),
  compiles: z.array(
    z.object({
      name: z.string(),
      input: z.string(),
      command: z.array(z.string()),
      cwd: z.string(),
      hasFailed: z.boolean().optional(),
      provenance: z.object({ label: z.string(), calls: z.array(scriptCall).optional() }).optional(),
    }),
  ),
});

const captureIn = (folder: string): string => join(folder, STATE_FOLDER, "capture.json");

/** The folder for the programs and other files of the compiles. */
export const compileStoreIn = (folder: string): string => join(folder, STATE_FOLDER, "compiles");

/** Returns the stored compiles, if the command, its environment and every file that it read are unchanged. */
export async function storedCompiles(folder: string, options: ShrinkOptions): Promise<Compile[] | undefined> {
  try {
    const { key, stamps, compiles } = captureFile.parse(
      JSON.parse(await readFile(captureIn(folder), "utf8")),
    );
    const isCurrent = key === keyOf(folder, options) && areUnchanged(stamps);
    if (!isCurrent || !compiles.every(hasItsFiles)) return undefined;
    return compiles.map((compile) => ({ provenance: { label: labelOf(compile.name) }, ...compile }));
  } catch {
    return undefined;
  }
}

const hasItsFiles = ({ input, provenance }: Compile): boolean =>
  isFile(input) && (provenance?.calls ?? []).every(({ data }) => !data || isDirectory(data.folder));

/**
 * Saves the compile commands that the user's script was seen to run, so that a resumed run can skip the script. The
 * commands are not saved if their environment variables may hold a secret, and the script is then run each time.
 */
export async function storeCapture(folder: string, options: ShrinkOptions, capture: Capture): Promise<void> {
  const store = compileStoreIn(folder);
  await mkdir(store, { recursive: true });
  const text = JSON.stringify(capture.compiles);
  for (const name of await readdir(store))
    if (!text.includes(`/${name}/`)) await rm(join(store, name), { recursive: true });

  const variables = capture.compiles.flatMap(({ command }) => Object.entries(takeVariables([...command])));
  if (variables.some(([name, value = ""]) => mayBeSecret(name, value)))
    return rm(captureIn(folder), { force: true });
  await writeAtomically(
    captureIn(folder),
    JSON.stringify({ format: 1, key: keyOf(folder, options), ...capture }),
  );
}

/**
 * Returns the cache key for the compile commands recorded from a script. The key includes the inode and birth time of
 * the folder that stores them, so that commands in a folder copied from someone else are never used.
 */
function keyOf(folder: string, options: ShrinkOptions): string {
  const environment = Object.entries(process.env).filter(([name]) => !/^(_|OLDPWD|SHLVL)$/.test(name));
  const script = [options.command, resolve(options.cwd ?? "."), checksResults(options), environment.sort()];
  return hashOf(identityOf(compileStoreIn(folder)), JSON.stringify(script));
}
