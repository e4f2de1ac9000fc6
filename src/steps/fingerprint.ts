import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Tool } from "../iree/toolchain.ts";
import type { Fingerprint } from "../report/folder.ts";
import { isFile } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { wordsOf, type Flag } from "../system/flags.ts";
import type { Job } from "./job.ts";

/** All that the outcome of a call depends on. While it holds, a run can pick up where another stopped. */
export function fingerprintOf({ source, tool, version, targets, conditions, search }: Job): Fingerprint {
  const describe = (flags: readonly Flag[]): string[] => [
    ...wordsOf(flags),
    ...flags.map(({ value = "" }) => stamp(resolve(search.cwd, value))),
  ];
  return {
    input: source.key,
    command: hashOf(
      ...targets.flatMap(({ setup }) => describe(setup.flags)),
      String(conditions.match),
      JSON.stringify(tool.env ?? {}),
    ),
    compiler: hashOf(version, ...stampsOf(tool)),
  };
}

/** IREE's tools are stubs over one library, which is what a rebuild changes. */
const stampsOf = ({ path }: Tool): string[] =>
  [path, ...[".", "../lib"].map((folder) => join(dirname(path), folder, "libIREECompiler.so"))].map(stamp);

function stamp(path: string): string {
  if (!isFile(path)) return "";
  const { size, mtimeMs } = statSync(path);
  return `${size} ${mtimeMs}`;
}
