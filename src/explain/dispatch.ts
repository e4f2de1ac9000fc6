import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { loadWith } from "../input/load.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { check } from "../oracle/check.ts";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { fromFile } from "../oracle/source.ts";
import type { Settings } from "../reduce/config.ts";
import { PASSES } from "../reduce/passes/index.ts";
import { selectPasses } from "../reduce/passes/selection.ts";
import { Reduction, type ReductionHooks, type ReductionState } from "../reduce/reduction.ts";
import { NO_BLAME } from "../reduce/search/case.ts";
import type { Session } from "../session/session.ts";
import { testAsWritten } from "../verify/verify.ts";
import { compileForDump } from "./dump.ts";

const MAX_EXECUTABLES = 16;

/**
 * Finds the executable in which a reproducer fails, and returns it as a reduced and tested program of its own. Returns
 * undefined if no executable shows the failure.
 */
export async function failingDispatch(
  { passes, frameworks }: Settings,
  session: Session,
  state: ReductionState,
  hooks: ReductionHooks,
): Promise<Document | undefined> {
  const { runner, scope } = session;
  const { config, best } = state;
  const { wanted, pipeline, printer } = config;
  const { dispatchDump, isEssential } = pipeline[0].toolchain;
  const flags = dispatchDump?.flagsForOne(best.flags);
  // A crash does not say in which phase it happened, so any crash may be in codegen.
  const mayBeInCodegen = wanted.stage === "compile" && (wanted.inCodegen ?? rulesOf(wanted).hasStack);
  if (!dispatchDump || !flags || !printer || !mayBeInCodegen) return undefined;

  const { folder } = await compileForDump(runner, state, dispatchDump);
  for (const name of (await readdir(folder)).sort().slice(0, MAX_EXECUTABLES)) {
    const { program } = await loadWith(printer, await fromFile(join(folder, name)), scope.deadline);
    if (!program) continue;
    const schedule = selectPasses(PASSES, passes);
    const alone = {
      ...config,
      start: { program, flags },
      blame: NO_BLAME,
      schedule,
      frameworks,
      context: { isEssential },
      notes: [],
    };
    if (!(await check(runner, testOf(alone, alone.start), wanted, config.options)).seen) continue;
    const reduction = await new Reduction(alone, session, hooks).run();
    if (reduction) return (await testAsWritten(reduction.state, runner, false))?.document;
  }
  return undefined;
}
