/** This module puts a cure into words, and into a diff. */
import { structuredPatch } from "diff";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { readDocument, withoutBlobs, type Document } from "../mlir-edit/syntax/blobs.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import type { Printer } from "../oracle/printer.ts";
import { fromDocument } from "../oracle/source.ts";
import { clip } from "../system/text.ts";
import type { Proof } from "./prover.ts";

const MAX_LINES = 40;
const MAX_LINE = 400;

export const describeCure = ({
  steps,
}: {
  readonly steps: readonly { kind: string; how: string }[];
}): string => [...new Set(steps.map(({ kind, how }) => `${kind} ${how}`))].join(", then ");

export function describeProof(proof: Proof): string {
  if (proof.verdict === "fails") return clip(proof.failure?.message ?? "it could not be tested", 200);
  return proof.checkedAgainst
    ? `agrees with ${proof.checkedAgainst}`
    : "compiles, and nothing can check its values";
}

export function diffOf(before: Document, after: Document): string {
  const { hunks } = structuredPatch("", "", withoutBlobs(before.text), withoutBlobs(after.text), "", "", {
    context: 0,
  });
  return Buffer.from(hunks.flatMap(({ lines }) => lines).join("\n"), "latin1").toString();
}

/** Returns a diff of two programs in custom syntax, cut to a length that is fit to store. */
export async function diffOfPrograms(
  printer: Printer | undefined,
  before: Program,
  after: Program,
): Promise<string> {
  const inCustomSyntax = async (program: Program): Promise<Document> => {
    const generic = print(program, "plain");
    const path = (await printer?.print(fromDocument(generic), "custom"))?.path;
    return path === undefined ? generic : readDocument(path);
  };
  const lines = diffOf(await inCustomSyntax(before), await inCustomSyntax(after)).split("\n");
  const rest = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more lines`] : [];
  return [
    ...lines.slice(0, MAX_LINES).map((line) => clip(line.replace(/^(.)\s+/, "$1 "), MAX_LINE)),
    ...rest,
  ].join("\n");
}
