/**
 * Works out which file is the input, and which commands fail on it. The commands may come from the file itself, in its
 * RUN lines or its stored pass pipeline.
 */

import { resolve } from "node:path";
import type { ShrinkOptions } from "../options.ts";
import { UsageError } from "../system/errors.ts";
import { valuesOf } from "../system/flags.ts";
import { Scratch } from "../system/scratch.ts";
import { printable } from "../system/text.ts";
import { commandsIn, parseCommandLine, type Chain } from "../toolchains/command-line.ts";
import { lineOf, ONNX_FILE } from "../toolchains/command.ts";
import type { ToolLookup } from "../toolchains/tools.ts";
import { DEFAULT_MARKER } from "./chunks.ts";
import { embeddedCommand } from "./crash-reproducer.ts";
import { localFile } from "./file.ts";
import { chainsInRunLines } from "./run-lines.ts";
import { requireTrust } from "./trust.ts";
import { unwrap } from "./unwrap.ts";

export interface CommandsAndInput {
  /**
   * `name` is the input as the user named it. `file` is the path of the input's MLIR, with any surrounding text, such
   * as the prose of a pasted issue, removed.
   */
  readonly name: string;
  readonly file: string;
  /** The commands to run. The field is absent if neither the user nor the file gives any. */
  readonly chains?: readonly [Chain, ...Chain[]];
  readonly splitMarker?: string;
  /** Whether the commands come from the RUN lines of the input. */
  readonly isLitTest?: boolean;
}

export async function commandsAndInput(
  options: ShrinkOptions,
  lookup: ToolLookup,
  scratch: Scratch,
): Promise<CommandsAndInput> {
  const { cwd, notify } = lookup;
  const typed = options.command && parseCommandLine(options.command, cwd, options.input);
  const name = inputName(options, typed ?? [], cwd);
  const saved = await localFile(name, cwd, scratch);
  if (ONNX_FILE.test(name)) return { name, file: saved, chains: typed };

  const isScript = options.test !== undefined;
  const asked = typed ?? (isScript || options.targets?.length ? [] : await chainsInRunLines(saved, cwd));
  if (!typed && asked.length > 0) {
    const commands = asked.flatMap(commandsIn);
    await requireTrust({ source: `The RUN line of ${name}`, program: saved, commands }, options, lookup);
    const lines = commands.map((command) => `\n  ${printable(lineOf(command))}`);
    notify(
      `Using the RUN ${asked.length > 1 ? "lines" : "line"} of ${name} as the command:${lines.join("")}`,
    );
  }
  const markers = asked.flatMap(({ commands }) => valuesOf(commands[0].flags, "split-input-file"));
  const splitMarker = isScript || markers.length > 0 ? markers[0] || DEFAULT_MARKER : undefined;
  const file = await unwrap(saved, { name, scratch, notify, splitsInput: splitMarker !== undefined });

  const embedded = isScript
    ? undefined
    : await embeddedCommand({ name, path: file }, asked[0]?.commands[0], options, lookup);
  const [first, ...rest] = embedded
    ? [{ commands: [embedded, ...(asked[0]?.commands.slice(1) ?? [])] } satisfies Chain]
    : asked;
  return { name, file, chains: first && [first, ...rest], splitMarker, isLitTest: !typed };
}

function inputName({ input }: ShrinkOptions, chains: readonly Chain[], cwd: string): string {
  const firsts = chains.map(({ commands }) => commands[0]);
  const stray = firsts.length > 1 && firsts.find((each) => each.input === undefined || each.program === "cd");
  if (stray)
    throw new UsageError(
      `'${stray.program}' in the command reads neither the input nor the output of the command before it. Run it first, and give only the rest.`,
    );
  const named = firsts.flatMap((each) => (each.input === "{}" ? [] : (each.input ?? [])));
  const [name = chains.length > 0 && !process.stdin.isTTY ? "-" : undefined, ...others] =
    input === undefined ? named : [input, ...named];
  if (name === undefined)
    throw new UsageError("There is no input. Give a model, or the failing command after '--'. See --help.");
  const other = others.find((each) => resolve(cwd, each) !== resolve(cwd, name));
  if (other !== undefined)
    throw new UsageError(`There are two inputs, ${name} and ${other}. Name the model once, in the command.`);
  return name;
}
