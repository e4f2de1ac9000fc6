import { createReadStream, statSync } from "node:fs";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { PIPELINE_FLAG, plainerPipelines } from "../reduce/search/pass-pipeline.ts";
import { UsageError } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { flag, valueOf, withFlags, withoutFlags, type Flag } from "../system/flags.ts";
import { clip, quoted } from "../system/text.ts";
import type { Command } from "../toolchains/command.ts";
import { askTool, findMlirOpt, findTool, type Tool, type ToolLookup } from "../toolchains/tools.ts";
import type { InputFile } from "./file.ts";
import { requireTrust, type Consent } from "./trust.ts";

const TAIL_BYTES = 1 << 20;

/**
 * A crash reproducer stores the passes that it needs. Returns the command with those passes as flags, so that they can
 * be reduced. Returns undefined if the input is no crash reproducer, or if the user's command lacks `--run-reproducer`.
 */
export async function embeddedCommand(
  { name, path }: Pick<InputFile, "name" | "path">,
  given: Command | undefined,
  consent: Consent,
  lookup: ToolLookup,
): Promise<Command | undefined> {
  const isAsked = !given || valueOf(given.flags, "run-reproducer") !== undefined;
  const stored = isAsked ? await embeddedFlags(path) : undefined;
  if (!stored) return undefined;
  const pipeline = valueOf(stored, PIPELINE_FLAG) ?? "";
  const isUpstream = lookup.iree === undefined && !which("iree-opt") && !pipeline.includes("iree-");
  const command = given ?? {
    program: basename((isUpstream ? findMlirOpt() : undefined) ?? "iree-opt"),
    flags: [],
    env: {},
  };
  const source = `The pass pipeline that is stored in ${name}`;
  const commands = [{ ...command, flags: stored }];
  await requireTrust({ source, program: path, commands, own: [command] }, consent, lookup);
  const readable = await readablePipeline(pipeline, await findTool(command.program, lookup), lookup);
  const flags = [flag(PIPELINE_FLAG, readable), ...withoutFlags(stored, PIPELINE_FLAG)];
  return { ...command, flags: withFlags(withoutFlags(command.flags, "run-reproducer"), flags) };
}

const BAD_PIPELINE =
  /^.*(failed to add|does not refer to a registered pass|no such option|failed to parse|for the --?[\w-]+ option).*/m;

/**
 * Returns the pipeline in a form that the tool can parse. Some passes print options that they cannot read back, and
 * those options are left out.
 */
async function readablePipeline(pipeline: string, tool: Tool, lookup: ToolLookup): Promise<string> {
  let complaint: string | undefined;
  for (const text of new Set([pipeline, ...plainerPipelines(pipeline)])) {
    const { output } = await askTool(tool, [`--${PIPELINE_FLAG}=${text}`], lookup, { seconds: 60 });
    const problem = BAD_PIPELINE.exec(output)?.[0];
    if (problem === undefined) {
      if (complaint)
        lookup.notify(
          `${tool.name} cannot read some options in the crash reproducer's pipeline, so they are left out.`,
        );
      return text;
    }
    complaint = problem;
  }
  throw new UsageError(
    `${tool.name} cannot read the pipeline that is stored in the crash reproducer:\n${quoted(clip(complaint ?? "", 300))}\n` +
      "Name the tool that wrote it: mlir-shrink -- TOOL --run-reproducer FILE",
  );
}

export async function embeddedFlags(path: string): Promise<Flag[] | undefined> {
  const tail = await text(createReadStream(path, { start: Math.max(0, statSync(path).size - TAIL_BYTES) }));
  const options = /mlir_reproducer: \{(.*)/s.exec(tail)?.[1] ?? "";
  const pipeline = /pipeline: "(.*)"/.exec(options)?.[1];
  if (pipeline === undefined) return undefined;
  return [
    flag(PIPELINE_FLAG, unescape(pipeline)),
    ...(/disable_threading: true/.test(options) ? [flag("mlir-disable-threading")] : []),
    ...(/verify_each: false/.test(options) ? [flag("verify-each", "false")] : []),
  ];
}

/** An MLIR string escapes a backslash with another, and any other byte as two hexadecimal digits. */
const unescape = (escaped: string): string =>
  escaped.replace(/\\(\\|[\dA-F]{2})/g, (_, code: string) =>
    code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
  );
