import { join } from "node:path";
import { edit, type Program } from "../mlir-edit/ir/ir.ts";
import { readDocument } from "../mlir-edit/syntax/blobs.ts";
import { ParseError } from "../mlir-edit/syntax/lexer.ts";
import { parse } from "../mlir-edit/syntax/parse.ts";
import type { Style } from "../mlir-edit/syntax/print.ts";
import type { Failure } from "../oracle/failure.ts";
import { Printer } from "../oracle/printer.ts";
import type { Source } from "../oracle/source.ts";
import type { Context } from "../session/context.ts";
import { flag } from "../system/flags.ts";
import { printersFor } from "../toolchains/tools.ts";

export interface Loaded {
  /** Absent when there is no generic form. */
  readonly program?: Program;
  readonly style: Style;
  /** Absent when no tool here accepts the input. */
  readonly printer?: Printer;
  /** Why they do not. */
  readonly complaints: readonly Failure[];
}

/** Has the user's toolchain print the generic form, and parses that. */
export async function load(context: Context): Promise<Loaded> {
  const { job, lab } = context;
  const complaints: Failure[] = [];
  for (const tool of await printersFor(job.targets[0]?.setup.isScript ? undefined : job.tool, job.search)) {
    const printer = new Printer(lab, tool, [flag("allow-unregistered-dialect")]);
    const { program, failures } = await loadThrough(context, printer, job.source);
    if (program) return { program, style: "plain", printer, complaints };
    complaints.push(...failures);
  }
  return { program: await parseIfGeneric(job.path), style: "as-written", complaints };
}

/** The program that `printer` makes of `source`, or else its complaints. */
export async function loadThrough(
  { scratch, deadline }: Context,
  printer: Printer,
  source: Source,
): Promise<{ program?: Program; failures: readonly Failure[] }> {
  const generic = join(await scratch.folder(), "generic.mlir");
  const { failures } = await printer.print(source, "generic", generic, deadline);
  return { program: failures.length === 0 ? await parseIfGeneric(generic) : undefined, failures };
}

async function parseIfGeneric(path: string): Promise<Program | undefined> {
  try {
    const program = parse(await readDocument(path));
    // The options of a crash reproducer have become flags, and would go stale in the text.
    const resources = program.resources.filter(({ group }) => group !== "mlir_reproducer");
    return resources.length < program.resources.length ? edit(program, { resources }) : program;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
