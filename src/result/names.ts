import type { Finding } from "../oracle/config.ts";
import type { Failure } from "../oracle/failure.ts";
import { rulesOf } from "../oracle/kinds/index.ts";

/** Returns the name of a finding's folder, such as `1-llvm-cpu-unresolved-materialization`. */
export const folderName = (position: number, { targets, failure }: Finding): string =>
  [position + 1, slug(targets[0] ?? ""), topicOf(failure)].filter(Boolean).join("-");

export const topicOf = (failure: Pick<Failure, "kind" | "message" | "op">): string =>
  slug(rulesOf(failure).topic?.(failure) ?? failure.kind);

const slug = (text: string): string => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 40);
