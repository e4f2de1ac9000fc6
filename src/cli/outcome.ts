import { join, relative } from "node:path";
import { REPRO_FILE } from "../report/recipe.ts";
import type { FailureSummary } from "../report/summary.ts";
import type { ShrinkResult } from "../shrink.ts";
import { readHead } from "../system/files.ts";
import { clip, plural } from "../system/text.ts";

const SHOWN_BYTES = 8000;

/** What a person sees at the end: each reproducer itself, and where it is. */
export async function describeResult({ folder, summary }: ShrinkResult): Promise<string> {
  const { failures, sideFindings, calls, seconds, complete } = summary;
  const parts = await Promise.all(failures.map((failure) => describeFailure(folder, failure)));
  const sides =
    sideFindings.length > 0
      ? ` Also met ${plural(sideFindings.length, "other failure")}: see ${shortPath(join(folder, "side-findings"))}.`
      : "";
  const rest = complete ? "" : " Not finished: run the same command to go on.";
  return `${parts.join("")}\n${plural(failures.length, "reproducer")} in ${shortPath(folder)} after ${plural(calls, "call")} and ${seconds} s.${sides}${rest}\n`;
}

async function describeFailure(
  folder: string,
  { dir, message, ops, targets, neededFlags = [], notes }: FailureSummary,
): Promise<string> {
  const path = join(folder, dir, REPRO_FILE);
  const head = await readHead(path, SHOWN_BYTES);
  const text = head.toString().trimEnd() + (head.length === SHOWN_BYTES ? "\n[...]" : "");
  const remarks = [
    ...(neededFlags.length > 0 ? [`The failure needs: ${neededFlags.join(" ")}`] : []),
    ...notes,
  ].map((remark) => `${remark}\n`);
  return `\n${targets.join(", ")}: ${clip(message, 300)}\n${plural(ops.before, "op")} -> ${ops.after}, in ${shortPath(path)}\n${remarks.join("")}\n${text}\n`;
}

export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near || ".";
}
