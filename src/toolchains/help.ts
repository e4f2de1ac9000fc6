import { askTool, type Tool, type ToolLookup } from "./tools.ts";

/** One option, as an LLVM tool's `--help` lists it. */
export interface OptionHelp {
  readonly name: string;
  /** The type of the option's value, such as `int` or `string`. A switch has no type. */
  readonly type?: string;
  /** The values of an enumeration. */
  readonly values: string[];
  readonly description: string;
  /** Whether the option runs a pass or a pipeline of passes. */
  readonly isPass: boolean;
  readonly passOptions: OptionHelp[];
}

/** Options are indented by two spaces, passes by six, and the options of a pass by eight. */
const OPTION = /^( {2}| {6}| {8})--?([\w-]+)(?:\[?=<([^>]*)>\]?)?\s*(?:- +(.*))?/;
const VALUE = /^ {4}=([\w-]+)/;

export async function optionsOf(
  tool: Tool,
  lookup: Pick<ToolLookup, "scope" | "cwd">,
): Promise<OptionHelp[]> {
  const options: OptionHelp[] = [];
  const onLine = (line: string): void => {
    const [, indent = "", name, type, description = ""] = OPTION.exec(line) ?? [];
    const list = indent.length > 6 ? options.at(-1)?.passOptions : options;
    if (name !== undefined)
      list?.push({ name, type, values: [], description, isPass: indent.length === 6, passOptions: [] });
    const last = options.at(-1);
    (last?.passOptions.at(-1) ?? last)?.values.push(...(VALUE.exec(line)?.slice(1) ?? []));
  };
  await askTool(tool, ["--help"], lookup, { onLine, seconds: 30 });
  return options;
}
