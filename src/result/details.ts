/** `details.json` holds what `report.html` shows of a finished reproducer besides its summary. */

import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { hasBlob, readDocument, type Document } from "../mlir-edit/syntax/blobs.ts";
import { isFile } from "../system/files.ts";
import { REPRO_FILE } from "../verify/recipe.ts";

export const DETAILS_FILE = "details.json";
export const DETAILS_FORMAT = 1;

/** A program of more bytes than this is too long to read on a page, and is not shown. */
const MAX_SHOWN_BYTES = 200_000;

/** A target row says what the reproducer does on one target. */
const targetRow = z.object({
  target: z.string(),
  result: z.enum(["passes", "fails the same way", "fails differently", "not tried"]),
  detail: z.string().optional(),
});

/** A progress point records one verdict of the search. */
const progressPoint = z.object({
  seconds: z.number(),
  pass: z.string(),
  ops: z.number(),
  improved: z.boolean(),
});

const dataflow = z.object({
  nodes: z.array(
    z.object({ label: z.string(), type: z.string(), role: z.enum(["input", "op", "blamed", "output"]) }),
  ),
  /** Each edge is two positions in `nodes`, the producer's first. */
  edges: z.array(z.tuple([z.number(), z.number()]).readonly()),
});

/** The error after one op of the input, and the reference's own, each as a share of the result's scale. */
const errorPoint = z.object({
  op: z.string(),
  position: z.number(),
  error: z.number(),
  ownError: z.number().optional(),
  isWrong: z.boolean(),
});

/** The time that a model's equal ops take all together, when one of them is timed on its own. */
const profileRow = z.object({
  op: z.string(),
  count: z.number(),
  /** Some of them are in a loop or a branch, and are counted as if that ran once. */
  isConditional: z.boolean(),
  seconds: z.number(),
  referenceSeconds: z.number().optional(),
});

const details = z.object({
  format: z.literal(DETAILS_FORMAT),
  error: z.string(),
  targets: z.array(targetRow).readonly(),
  dataflow: dataflow.optional(),
  progress: z.array(progressPoint).readonly(),
  errors: z.array(errorPoint).readonly().optional(),
  profile: z.array(profileRow).readonly().optional(),
});

export type TargetRow = z.infer<typeof targetRow>;
export type ProgressPoint = z.infer<typeof progressPoint>;
export type ErrorPoint = z.infer<typeof errorPoint>;
export type ProfileRow = z.infer<typeof profileRow>;
export type Dataflow = z.infer<typeof dataflow>;
export type Details = z.infer<typeof details>;

/** What a report can show of one failure's folder. */
export interface FailureSection {
  /** The text of the reproducer. It is absent if the reproducer is too large to read. */
  readonly program?: string;
  /** Whether the folder has `issue.md`, which is written together with `repro.zip` when the reproducer is finished. */
  readonly isFinished: boolean;
  readonly details?: Details;
}

export async function loadSection(folder: string): Promise<FailureSection> {
  return {
    program: await shownProgramIn(join(folder, REPRO_FILE)),
    isFinished: isFile(join(folder, "issue.md")),
    details: await readFile(join(folder, DETAILS_FILE), "utf8")
      .then((text) => details.parse(JSON.parse(text)))
      .catch(() => undefined),
  };
}

/** Returns the text of a program, or undefined if it is too long or holds large literals. */
export const shownProgram = ({ text }: Document): string | undefined =>
  hasBlob(text) || text.length > MAX_SHOWN_BYTES ? undefined : Buffer.from(text, "latin1").toString();

export const shownProgramIn = async (path: string): Promise<string | undefined> =>
  isFile(path) && statSync(path).size <= MAX_SHOWN_BYTES ? shownProgram(await readDocument(path)) : undefined;
