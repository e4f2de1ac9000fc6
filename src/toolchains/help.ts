import { runProcess } from "../system/process.ts";
import type { Tool } from "./tools.ts";

/** One option, as an LLVM tool's `--help` lists it. */
export interface OptionHelp {
  readonly name: string;
  /** Such as `int` or `string`. Absent for a switch. */
  readonly type?: string;
  /** The values of an enumeration. */
  readonly values: string[];
  readonly description: string;
  /** It runs a pass, or a pipeline of them. */
  readonly isPass: boolean;
}

/** Options are indented by two spaces and passes by six. A pass's own options come deeper still. */
const OPTION = /^( {2}| {6})--?([\w-]+)(?:\[?=<([^>]*)>\]?)?\s*(?:- +(.*))?/;
const VALUE = /^ {4}=([\w-]+)/;

export async function optionsOf({ path }: Tool, signal?: AbortSignal): Promise<OptionHelp[]> {
  const options: OptionHelp[] = [];
  const onLine = (line: string): void => {
    const [, indent, name, type, description = ""] = OPTION.exec(line) ?? [];
    if (name !== undefined) options.push({ name, type, values: [], description, isPass: indent !== "  " });
    options.at(-1)?.values.push(...(VALUE.exec(line)?.slice(1) ?? []));
  };
  await runProcess(path, ["--help"], { onLine, signal, seconds: 30 });
  return options;
}
