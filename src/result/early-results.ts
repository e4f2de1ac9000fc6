/** The early search writes results before the whole input has a verdict. Once it has, they are sorted here. */
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Finding } from "../oracle/config.ts";
import { isSameFailure } from "../oracle/failure.ts";
import { compareStacks } from "../oracle/kinds/crash.ts";
import { removeFailureFiles } from "../session/edits.ts";
import type { Session } from "../session/session.ts";
import { clip } from "../system/text.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import { folderName } from "./names.ts";
import { summaryIn, writeSummary, type FailureSummary } from "./summary.ts";

/**
 * A result for one of the input's `failures` moves to that failure's folder. Another finished one becomes a side finding,
 * if the input fails on its target: where the input passes, it was the cut that made the failure.
 */
export async function sortEarlyResults(
  { folder, notify }: Session,
  failures: readonly Finding[],
): Promise<void> {
  const summary = await summaryIn(folder);
  if (!summary || summary.targets.length > 0) return;
  const dirs = failures
    .filter(({ failure }) => !failure.isUnmatched)
    .map((each, position) => ({ ...each, dir: folderName(position, each.targets[0] ?? "", each.failure) }));
  const moves = async (from: string, to: string): Promise<boolean> => {
    if (!existsSync(join(folder, from)) || existsSync(join(folder, to))) return from === to;
    await mkdir(dirname(join(folder, to)), { recursive: true });
    await rename(join(folder, from), join(folder, to));
    return true;
  };

  const [kept, sideFindings] = [[] as FailureSummary[], [...summary.sideFindings]];
  const confirmed = (early: FailureSummary): string | undefined =>
    dirs.find((each) => isFor(each, early))?.dir;
  // The others go first, since one may be in a folder that is needed.
  for (const early of summary.failures.toSorted((a, b) => Number(!!confirmed(a)) - Number(!!confirmed(b)))) {
    const {
      dir,
      kind,
      message,
      verified,
      targets: [target = ""],
    } = early;
    const [own, aside] = [confirmed(early), `side-findings/${dir}`];
    const isHidden = !own && verified && failures.some(({ targets }) => targets.includes(target));
    if (own && (await moves(dir, own))) kept.push({ ...early, dir: own });
    else if (isHidden && (await moves(dir, aside)))
      sideFindings.push({ file: `${aside}/${REPRO_FILE}`, kind, message, seenInInput: false });
    else await removeFailureFiles(join(folder, dir));
    if (verified && !own)
      notify(
        `The whole input does not show "${clip(message, 120)}". ${isHidden ? `Its reproducer is now in ${aside}.` : "Its reproducer is removed."}`,
      );
  }
  await rm(join(folder, "report.html"), { force: true });
  if (kept.length + sideFindings.length === 0) await rm(join(folder, "summary.json"));
  else await writeSummary(folder, { ...summary, failures: kept, sideFindings });
}

const isFor = ({ failure, targets }: Finding, early: FailureSummary): boolean =>
  targets.includes(early.targets[0] ?? "") &&
  isSameFailure(early, failure, "same-key") &&
  compareStacks(early.frames, failure.frames) === "same";
