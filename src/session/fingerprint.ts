import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Job } from "../input/job.ts";
import { isFile } from "../system/files.ts";
import { wordsOf } from "../system/flags.ts";
import { hashOf } from "../system/hash.ts";
import type { Tool } from "../toolchains/tools.ts";
import type { Fingerprint } from "./folder.ts";

/** All that the outcome of a call depends on. While it holds, a run can pick up where another stopped. */
export function fingerprintOf({ source, version, targets, run, conditions, search }: Job): Fingerprint {
  const stages = targets
    .flatMap(({ setup, reference }) => [setup, setup.runner, reference, reference?.runner])
    .filter((stage) => stage !== undefined);
  const files = stages.flatMap(({ flags }) =>
    flags.map(({ value = "" }) => stamp(resolve(search.cwd, value.replace(/^\w+=/, "")))),
  );
  const data = [...(run?.inputs ?? []), ...(run?.expected ?? [])].map((tensor) => tensor?.data ?? "");
  const settings = JSON.stringify([
    stages.map(({ tool, flags }) => [wordsOf(flags), tool.env]),
    run?.function,
    String(conditions.match),
    conditions.seconds,
    conditions.maxBytes,
  ]);
  return {
    input: source.key,
    command: hashOf(settings, ...files, ...data),
    compiler: hashOf(version, ...stages.flatMap(({ tool }) => stampsOf(tool))),
  };
}

/** IREE's tools are stubs over one library, which is what a rebuild changes. */
export const stampsOf = ({ path }: Tool): string[] =>
  [path, ...[".", "../lib"].map((folder) => join(dirname(path), folder, "libIREECompiler.so"))].map(stamp);

function stamp(path: string): string {
  if (!isFile(path)) return "";
  const { size, mtimeMs } = statSync(path);
  return `${size} ${mtimeMs}`;
}
