import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { OPTIONS } from "../options.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { splitWords } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";
import type { BatchJob, Defaults } from "./job.ts";

const {
  targets,
  iree,
  run,
  against,
  againstRun,
  slower,
  rtol,
  atol,
  timeoutSeconds,
  budgetSeconds,
  log,
  opset,
  python,
  all,
  patch,
} = OPTIONS;

/**
 * A manifest's settings are those of the options, except that a command may also be one string, and a regular
 * expression is given as its source.
 */
const settings = {
  command: z.union([z.string(), OPTIONS.command]),
  ...{ targets, iree, run, against, againstRun, slower },
  match: z.string(),
  ...{ rtol, atol, timeoutSeconds, budgetSeconds, opset, python, all, patch },
};

const entry = z
  .strictObject({ input: z.string(), name: z.string(), log, ...settings })
  .partial()
  .required({ input: true });

const manifest = z.strictObject({
  format: z.literal(1).optional(),
  defaults: z.strictObject(settings).partial().optional(),
  jobs: z.array(z.preprocess((job) => (typeof job === "string" ? { input: job } : job), entry)).min(1),
});

/**
 * Reads the jobs of a manifest. Paths are relative to the manifest's folder, and the jobs run there. A job's own
 * settings take precedence over the command line's.
 */
export async function readManifest(path: string, given: Defaults): Promise<BatchJob[]> {
  let document: unknown;
  try {
    document = parse(decodeText(await readFile(path)).replace(/^[^]*?^```\w*\n([^]*?)^```[^]*$/m, "$1"));
  } catch (error) {
    throw new UsageError(`The manifest ${path} is not valid YAML or JSON: ${messageOf(error)}`);
  }
  const { data, error } = manifest.safeParse(document);
  if (!data)
    throw new UsageError(
      `The manifest ${path} does not fit the schema (see docs/nightly.md):\n${z.prettifyError(error)}`,
    );

  const cwd = dirname(resolve(path));
  const stated = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return data.jobs.map((job) => {
    const { command, ...merged } = { ...data.defaults, ...stated, ...job };
    const words = typeof command === "string" ? splitWords(command, `the command of ${job.input}`) : command;
    return { ...merged, command: words, cwd, name: job.name ?? job.input, input: resolve(cwd, job.input) };
  });
}
