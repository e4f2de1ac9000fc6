import { cluesIn, Judge } from "../oracle/judge.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Case, Verdict } from "../reduce/case.ts";
import { PASSES } from "../reduce/passes/index.ts";
import { reduce } from "../reduce/schedule.ts";
import { Search } from "../reduce/search.ts";
import { opCount } from "../reduce/size.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import type { Context } from "./context.ts";
import type { Loaded } from "./load.ts";
import type { Sighting } from "./observe.ts";

export interface Surroundings {
  readonly sideFindings: SideFindings;
  /** This pursuit's share of the jobs. */
  readonly width: () => number;
  readonly onProgress: (pass: string, best: Case) => void;
}

export interface Reduction {
  readonly start: Case;
  readonly best: Case;
  readonly judge: Judge;
  /** Whether it ran until no pass helped. */
  readonly complete: boolean;
}

/** A candidate may take this many times as long as the whole input did, and at least the minimum. */
const PATIENCE = 5;
const MIN_SECONDS = 30;

/** Reduces the input for one of its failures, until nothing helps or the deadline passes. */
export async function pursue(
  context: Context,
  sighting: Sighting,
  loaded: Loaded,
  around: Surroundings,
): Promise<Reduction> {
  const { job, lab, deadline, emit } = context;
  const { failure: wanted, target } = sighting;
  const { program, style, printer } = loaded;
  if (!program)
    throw new UsageError(
      `No tool here can print ${job.name} in generic form. Put its iree-opt beside the compiler.`,
    );
  const conditions = { ...job.conditions, seconds: Math.max(MIN_SECONDS, PATIENCE * sighting.seconds) };
  const judge = new Judge(lab, {
    wanted,
    setup: target.setup,
    conditions,
    style,
    printer,
    sideFindings: around.sideFindings,
  });

  const start = { program, flags: target.setup.flags };
  let pass = "start";
  const onVerdict = (verdict: Verdict): void => {
    emit({ type: "detail", message: `${pass}: ${verdict.kind}; ${opCount(search.best)} ops` });
    around.onProgress(pass, search.best);
  };
  const search = new Search(
    start,
    cluesIn(wanted, program),
    (candidate, question) => judge.test(candidate, question),
    { width: around.width, signal: deadline, onVerdict },
  );
  around.onProgress(pass, start);
  try {
    do {
      search.restart(search.best);
      await reduce(search, PASSES, {
        onPass: ({ name }) => (pass = name),
        onBrokenPass: ({ name }, error) =>
          emit({ type: "warning", message: `The pass '${name}' failed and is skipped: ${messageOf(error)}` }),
      });
    } while (judge.loosen());
  } catch (error) {
    if (!deadline.aborted) throw error;
  }
  return { start, best: search.best, judge, complete: !deadline.aborted };
}
