import { join } from "node:path";
import { PARSE_ERROR } from "../iree/messages.ts";
import { printersFor } from "../iree/toolchain.ts";
import { readDocument } from "../mlir-edit/blobs.ts";
import type { Program } from "../mlir-edit/ir.ts";
import { ParseError } from "../mlir-edit/lexer.ts";
import { parse } from "../mlir-edit/parse.ts";
import type { Style } from "../mlir-edit/print.ts";
import { likeness, type Failure } from "../oracle/failure.ts";
import { Printer } from "../oracle/printer.ts";
import { UsageError } from "../system/errors.ts";
import { flag } from "../system/flags.ts";
import { clip } from "../system/text.ts";
import type { Context } from "./context.ts";
import type { Sighting } from "./observe.ts";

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
export async function load({ job, lab, scratch, deadline }: Context): Promise<Loaded> {
  const generic = join(await scratch.folder(), "generic.mlir");
  const complaints: Failure[] = [];
  for (const tool of await printersFor(job.targets[0]?.setup.isScript ? undefined : job.tool, job.search)) {
    const printer = new Printer(lab, tool, [flag("allow-unregistered-dialect")]);
    const { failures } = await printer.print(job.source, "generic", generic, deadline);
    const program = failures.length === 0 ? await parseIfGeneric(generic) : undefined;
    if (program) return { program, style: "plain", printer, complaints };
    complaints.push(...failures);
  }
  return { program: await parseIfGeneric(job.path), style: "as-written", complaints };
}

async function parseIfGeneric(path: string): Promise<Program | undefined> {
  try {
    return parse(await readDocument(path));
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/** A program that does not parse or verify is a broken input and not a bug, unless the user says otherwise. */
export function refuseBrokenInput(
  { job, options }: Context,
  sightings: readonly Sighting[],
  { printer, complaints }: Loaded,
): void {
  if (printer || options.match) return;
  const isRejection = (failure: Failure): boolean =>
    failure.kind === "diagnostic" &&
    (PARSE_ERROR.test(failure.message) || complaints.some((each) => likeness(each, failure) === "same"));
  const rejection = sightings.map(({ failure }) => failure).find(isRejection);
  if (!rejection) return;
  const line = rejection.locations[0] ? `line ${rejection.locations[0].line}: ` : "";
  throw new UsageError(
    `${job.name} is not valid MLIR for this compiler (${line}${clip(rejection.message, 200)}). ` +
      "Check that it is the right file, whole, and made for this release. If that error is itself the bug, ask for it with --match.",
  );
}
