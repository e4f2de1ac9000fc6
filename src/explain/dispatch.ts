import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { loadThrough } from "../input/load.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { Probe, type OracleConfig } from "../oracle/probe.ts";
import { fromFile } from "../oracle/source.ts";
import { Reduction, type Course } from "../reduce/reduction.ts";
import type { Case } from "../reduce/search/case.ts";
import type { Context } from "../session/context.ts";
import { hashFile } from "../system/files.ts";
import { flag, valueOf, withoutFlags } from "../system/flags.ts";
import { stopAfter } from "../toolchains/iree/phases.ts";
import { isIreeCompile } from "../toolchains/tools.ts";
import { verify } from "../verify/verify.ts";

const ALONE = flag("compile-mode", "hal-executable");
const MAX_EXECUTABLES = 16;

/** The executable in which a reproducer fails, on its own, reduced and tested. Nothing if it does not fail in one. */
export async function failingDispatch(
  context: Context,
  probe: Probe<Program>,
  best: Case,
  course: Course<Program>,
): Promise<Document | undefined> {
  const { wanted, setup, printer } = probe.brief;
  const mayBeCodegen = wanted.stage === "compile" && (wanted.inCodegen ?? wanted.kind === "crash");
  if (
    !printer ||
    !mayBeCodegen ||
    !isIreeCompile(setup.tool) ||
    valueOf(best.flags, ALONE.name) !== undefined
  )
    return undefined;

  const flags = [...withoutFlags(best.flags, "compile-from", "compile-to"), ALONE];
  for (const file of await dumpExecutables(context, probe, best)) {
    const { program } = await loadThrough(context, printer, fromFile(file, await hashFile(file)));
    if (!program) continue;
    const brief: OracleConfig<Program> = { ...probe.brief, start: { program, flags } };
    const alone = new Probe(context.lab, brief);
    if (!alone.suspectIn(await alone.run(brief.start, {}))) continue;
    const pursuit = new Reduction(context, brief, {
      ...course,
      sideFindings: undefined,
      blame: { ops: [], words: [] },
    });
    await pursuit.run();
    return (await verify(context, pursuit.probe, pursuit.best, 1))?.document;
  }
  return undefined;
}

async function dumpExecutables(
  { lab, scratch }: Context,
  probe: Probe<Program>,
  best: Case,
): Promise<string[]> {
  const { setup, source } = probe.trialOf(best);
  const { conditions } = probe.brief;
  const dumps = await scratch.folder();
  // Sources are dumped at the start of the next phase.
  const dumping = [
    flag("iree-hal-dump-executable-sources-to", dumps),
    stopAfter("executable-configurations"),
  ];
  await lab.dump(setup, dumping, source, conditions);
  return (await readdir(dumps))
    .sort()
    .slice(0, MAX_EXECUTABLES)
    .map((name) => join(dumps, name));
}
