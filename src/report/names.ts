import type { Failure } from "../oracle/failure.ts";

const FILLER = new Set(
  "a an and are be by can cannot could does error expected failed for from has in is legalize more must not of on one op operation operations or the this to uses was were with".split(
    " ",
  ),
);

/** `1-llvm-cpu-unresolved-materialization` */
export const folderName = (position: number, target: string, failure: Failure): string =>
  [position + 1, slug(target), topicOf(failure)].filter(Boolean).join("-");

export function topicOf({ kind, message, op }: Pick<Failure, "kind" | "message" | "op">): string {
  if (kind === "script") return "";
  if (kind === "linker") return slug(`link ${/symbol: (\S+)/.exec(message)?.[1] ?? ""}`);
  if (kind === "crash") return slug(`crash ${/SIG[A-Z]+/.exec(message)?.[0] ?? ""}`);
  if (kind !== "diagnostic" && kind !== "runtime-error") return kind;
  if (kind === "runtime-error") return slug(message.split(/[;:]/)[0] ?? "");
  if (op !== undefined && /legalize operation/.test(message)) return slug(`legalize ${op}`);
  const words =
    message
      .replace(/'[^']*'|\(.*?\)/g, "")
      .toLowerCase()
      .match(/\b[a-z]{2,}\b/g) ?? [];
  return words
    .filter((word) => !FILLER.has(word))
    .slice(0, 2)
    .join("-");
}

const slug = (text: string): string => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 40);
