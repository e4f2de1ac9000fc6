/** Reads back what earlier runs wrote. */
import { readFile } from "node:fs/promises";
import { messageOf, UsageError } from "../system/errors.ts";
import { decodeText } from "../system/text.ts";
import { SUMMARY_FORMAT, type Summary } from "./summary.ts";

export async function readSummary<T extends Pick<Summary, "format" | "failures"> = Summary>(
  path: string,
): Promise<T> {
  let summary: Partial<T> | null;
  try {
    summary = JSON.parse(decodeText(await readFile(path))) as Partial<T> | null;
  } catch (error) {
    throw new UsageError(`Cannot read the summary ${path}: ${messageOf(error)}`);
  }
  if (Number(summary?.format) > SUMMARY_FORMAT)
    throw new UsageError(`${path} was written by a newer mlir-shrink. Upgrade to read it.`);
  const isWhole =
    Array.isArray(summary?.failures) &&
    summary.failures.every(
      (failure: Partial<T["failures"][number]> | null) =>
        typeof failure?.key === "string" &&
        /^(?!\.)[\w./-]+$/.test(failure.dir ?? "") &&
        !failure.dir?.includes(".."),
    );
  if (summary?.format !== SUMMARY_FORMAT || !isWhole)
    throw new UsageError(`${path} is not a summary.json of mlir-shrink.`);
  return summary as T;
}
