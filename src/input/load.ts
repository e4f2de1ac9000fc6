import { edit, type Program } from "../mlir-edit/ir/ir.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { ParseError } from "../mlir-edit/syntax/lexer.ts";
import { parse } from "../mlir-edit/syntax/parse.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { Failure } from "../oracle/failure.ts";
import { Printer } from "../oracle/printer.ts";
import type { Runner } from "../oracle/runner.ts";
import type { Source } from "../oracle/source.ts";
import { flag } from "../system/flags.ts";
import { stageOf } from "../toolchains/index.ts";
import type { InputFile } from "./file.ts";
import type { Job } from "./job.ts";

/** The input, with its program if it has a generic form. */
export interface LoadedInput extends InputFile {
  readonly program?: Program;
  readonly style: Style;
  /**
   * The tool, such as `mlir-opt`, that printed the input in MLIR's generic form. The field is absent when no available
   * tool accepts the input.
   */
  readonly printer?: Printer;
  /** The errors of the `opt` tools that rejected the input. */
  readonly printerErrors: readonly Failure[];
}

export type ParsedInput = LoadedInput & { readonly program: Program };

export const isParsed = (input: LoadedInput): input is ParsedInput => input.program !== undefined;

/** Has the user's toolchain print the generic form, and parses that. */
export async function load(
  { input, compiler, lookup }: Pick<Job, "input" | "compiler" | "lookup">,
  runner: Runner,
  signal: AbortSignal,
): Promise<LoadedInput> {
  const printerErrors: Failure[] = [];
  for (const tool of (await compiler.toolchain.findPrinters?.(compiler.tool, lookup)) ?? []) {
    const printer = new Printer(runner, stageOf(tool, [flag("allow-unregistered-dialect")]));
    const { program, failures } = await loadWith(printer, input.source, signal);
    if (program) return { ...input, program, style: "plain", printer, printerErrors };
    printerErrors.push(...failures);
  }
  return { ...input, program: await parseIfGeneric(input.path), style: "as-written", printerErrors };
}

/** Has `printer` print `source` in generic form and parses that. Returns the printer's errors if it fails. */
export async function loadWith(
  printer: Printer,
  source: Source,
  signal: AbortSignal,
): Promise<{ program?: Program; failures: readonly Failure[] }> {
  const { path, failures } = await printer.print(source, "generic", signal);
  return { program: path === undefined ? undefined : await parseIfGeneric(path), failures };
}

async function parseIfGeneric(path: string): Promise<Program | undefined> {
  try {
    const program = parse(await readDocument(path));
    // An MLIR crash reproducer stores its pass pipeline and options in a resource, which is dropped here. The command
    // already has those options as flags, and the stored copy would go stale as the flags are reduced.
    const resources = program.resources.filter(({ group }) => group !== "mlir_reproducer");
    return resources.length < program.resources.length ? edit(program, { resources }) : program;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
