import { resolve } from "node:path";
import { allStages, type Job } from "../input/job.ts";
import { fileStamp } from "../system/files.ts";
import { wordsOf } from "../system/flags.ts";
import { hashOf } from "../system/hash.ts";
import { stampsOf, type Tool } from "../toolchains/tools.ts";
import type { Fingerprint } from "./folder.ts";

/**
 * Hashes everything that the outcome of a call depends on. A run can resume an earlier one only if the fingerprint is
 * unchanged. Result folders store it, so a change to what is hashed needs a new state format.
 */
export function fingerprintOf(job: Job): Fingerprint {
  const { inputKey, version, run, match, limits, lookup } = job;
  const stages = allStages(job);
  const files = stages.flatMap(({ flags }) =>
    flags.map(({ value = "" }) => fileStamp(resolve(lookup.cwd, value.replace(/^\w+=/, "")))),
  );
  const { inputs = [], expected = [] } = run?.command ?? {};
  const settings = JSON.stringify([
    stages.map(({ tool, flags }) => [wordsOf(flags), tool.env]),
    run?.command.function,
    String(match),
    limits.seconds,
    limits.maxBytes,
    ...(run?.slower === undefined ? [] : [run.slower]),
  ]);
  return {
    input: inputKey,
    command: hashOf(settings, ...files, ...[...inputs, ...expected].map((tensor) => tensor?.data ?? "")),
    compiler: compilerFingerprint(
      version,
      stages.map(({ tool }) => tool),
    ),
    "files that the input names": hashOf(...job.namedFiles.map(fileStamp)),
  };
}

export const compilerFingerprint = (version: string, tools: readonly Tool[]): string =>
  hashOf(version, ...tools.flatMap(stampsOf));
