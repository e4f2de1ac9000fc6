import { quoteWords } from "../../system/shell.ts";
import type { FailureSummary } from "../summary.ts";

/** Says what `backend.ll` is. `mark` formats names and commands. */
export function llvmIrLines({ llvmIr }: FailureSummary, mark = (text: string): string => text): string[] {
  if (!llvmIr) return [];
  const { command, version, isReduced } = llvmIr;
  const file = `The failure is in LLVM's back end. ${mark("backend.ll")} is the IR that it gets${isReduced ? `, reduced by ${mark("llvm-reduce")}` : ""}.`;
  return [
    command
      ? `${file} LLVM ${version} fails the same way on it: ${mark(quoteWords(command))}`
      : `${file} No ${mark("llc")} on PATH fails the same way on it.`,
  ];
}
