import { createReadStream, statSync } from "node:fs";
import { text } from "node:stream/consumers";
import { which } from "../system/files.ts";
import { flag, valueOf, withFlags, withoutFlags, type Flag } from "../system/flags.ts";
import type { Command } from "../toolchains/command.ts";
import { findMlirOpt } from "../toolchains/tools.ts";

const TAIL_BYTES = 1 << 20;

/**
 * A crash reproducer says itself which passes to run. If the input is one, and there is no command or one with
 * `--run-reproducer`, this is the command with those passes as flags, so that they can be reduced.
 */
export async function embeddedCommand(
  path: string,
  given?: Command,
  iree?: string,
): Promise<Command | undefined> {
  const isAsked = !given || valueOf(given.flags, "run-reproducer") !== undefined;
  const flags = isAsked ? await embeddedFlags(path) : undefined;
  if (!flags) return undefined;
  if (given) return { ...given, flags: withFlags(withoutFlags(given.flags, "run-reproducer"), flags) };
  const isUpstream = iree === undefined && !which("iree-opt") && !flags[0]?.value?.includes("iree-");
  return { program: (isUpstream ? findMlirOpt() : undefined) ?? "iree-opt", flags, env: {} };
}

export async function embeddedFlags(path: string): Promise<Flag[] | undefined> {
  const tail = await text(createReadStream(path, { start: Math.max(0, statSync(path).size - TAIL_BYTES) }));
  const options = /mlir_reproducer: \{(.*)/s.exec(tail)?.[1] ?? "";
  const pipeline = /pipeline: "(.*)"/.exec(options)?.[1];
  if (pipeline === undefined) return undefined;
  return [
    flag("pass-pipeline", unescape(pipeline)),
    ...(/disable_threading: true/.test(options) ? [flag("mlir-disable-threading")] : []),
    ...(/verify_each: false/.test(options) ? [flag("verify-each", "false")] : []),
  ];
}

/** An MLIR string escapes a backslash with another, and any other byte as two hexadecimal digits. */
const unescape = (escaped: string): string =>
  escaped.replace(/\\(\\|[\dA-F]{2})/g, (_, code: string) =>
    code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
  );
