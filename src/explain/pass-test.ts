/** This module finds the compiler pass that fails, and makes a test of that pass alone. */
import { join } from "node:path";
import { embeddedFlags } from "../input/crash-reproducer.ts";
import { loadWith } from "../input/load.ts";
import { graphOf, indexBy } from "../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import { isConstant, isFunction, kindOf } from "../mlir-edit/ir/traits.ts";
import { isText } from "../mlir-edit/module.ts";
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { blameIn } from "../oracle/blame.ts";
import { check } from "../oracle/check.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Printer } from "../oracle/printer.ts";
import { fromDocument, fromFile, type Source } from "../oracle/source.ts";
import { genericConfig } from "../reduce/config.ts";
import { Reduction, type ReductionState } from "../reduce/reduction.ts";
import { parsePipeline, passName, PIPELINE_FLAG, plainerPipelines } from "../reduce/search/pass-pipeline.ts";
import { passesOf } from "../result/render/issue.ts";
import type { Explanation } from "../result/summary.ts";
import { isFile } from "../system/files.ts";
import { flag, valueOf, type Flag } from "../system/flags.ts";
import { beforeDeadline } from "../system/scope.ts";
import { optionsOf } from "../toolchains/help.ts";
import { stageOf } from "../toolchains/index.ts";
import { testAsWritten } from "../verify/verify.ts";
import type { CostliestPass } from "./costliest-pass.ts";
import { compileForDump } from "./dump.ts";
import { canTrace, nestsOf, passThatMade, tracePasses, type PassRun } from "./pass-trace.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/** Matches the names of passes that only check the program, and so reject what an earlier pass has made. */
const ONLY_CHECKS = /check|verif|validat/;

const RUNS_FOR_MEMORY_FAULT = 15;

export interface PassTest extends Pick<Explanation, "pass" | "otherPasses" | "testedPasses" | "origin"> {
  readonly document?: Document;
}

/** A snapshot is the program at some point of a compile, with the passes that come next. */
interface Snapshot extends Pick<Explanation, "otherPasses"> {
  readonly program: Program;
  readonly pipeline: string;
}

/** For a compile that exceeds a limit, only a test of the `costliest` pass counts. */
export async function findPassTest(stored: OpenReproducer, costliest?: CostliestPass): Promise<PassTest> {
  const { wanted, printer } = stored.config;
  // A miscompile shows only by comparing the program's output with and without the faulty passes. The reproducer makes
  // that comparison already, so no separate test of the pass is made.
  if (wanted.kind === "miscompile") return { pass: passesOf(stored.summary).join(", ") || undefined };
  // A test is made from the last passes of a trace, which is of no use if the time went into an earlier one.
  if (!printer || !canTrace(stored) || costliest?.isLast === false) return {};
  const test = await testOfLastPass(stored, printer);
  return !costliest || test.pass === costliest.found.pass ? test : {};
}

async function testOfLastPass(stored: OpenReproducer, printer: Printer): Promise<PassTest> {
  let runs: Promise<PassRun[]> | undefined;
  const trace = (): Promise<PassRun[]> => (runs ??= tracePasses(stored));
  let pass: string | undefined;
  for await (const snapshot of snapshotsOf(stored, printer, trace)) {
    pass ??= passesIn(snapshot.pipeline).at(-1);
    const state = await beforeDeadline(stored.session.scope, () => reduceSnapshot(stored, printer, snapshot));
    if (!state && stored.session.scope.deadline.aborted) break;
    const verified = state && (await testAsWritten(state, stored.session.runner, false));
    if (!verified) continue;
    const testedPasses = passesIn(valueOf(state.best.flags, PIPELINE_FLAG) ?? "");
    const origin = ONLY_CHECKS.test(pass ?? "") ? originOf(state, await trace()) : undefined;
    const otherPasses = snapshot.otherPasses?.length ? snapshot.otherPasses : undefined;
    return { pass, otherPasses, testedPasses, origin, document: verified.document };
  }
  return { pass };
}

const passesIn = (pipeline: string): string[] => parsePipeline(pipeline).map(({ pass }) => passName(pass));

/**
 * Yields the failing pass alone, as MLIR's own crash reproducer gives it, and then ever longer sequences of passes that
 * end in the failing pass.
 */
async function* snapshotsOf(
  stored: OpenReproducer,
  printer: Printer,
  trace: () => Promise<PassRun[]>,
): AsyncGenerator<Snapshot> {
  const { config, session } = stored;
  const load = async (source: Source): Promise<Program | undefined> =>
    (await loadWith(printer, source, session.scope.deadline)).program;
  // A tool that is killed at a time or memory limit writes no crash reproducer.
  const [commonest, ...others] = rulesOf(config.wanted).limit ? [] : await crashReproducers(stored);
  const first = commonest && (await load(await fromFile(commonest.file)));
  if (first)
    yield {
      program: first,
      pipeline: commonest.pipeline,
      otherPasses: others.flatMap(({ pipeline }) => passesIn(pipeline)),
    };

  let nests: string[] = [];
  const steps: string[] = [];
  for (const run of (await trace()).filter(({ lines }) => lines.length > 0).reverse()) {
    const program = await load(fromDocument({ text: Buffer.from(run.lines.join("\n")).toString("latin1") }));
    if (!program) return;
    nests = nestsOf(run, program, nests);
    steps.unshift(nests.slice(1).reduceRight((inner, name) => `${name}(${inner})`, run.pass));
    yield { program, pipeline: `builtin.module(${steps.join()})` };
  }
}

/**
 * Gives a crash reproducer for each pass that the compile has failed in, the commonest first. A bug that corrupts
 * memory can crash in a different pass on each run.
 */
async function crashReproducers({
  config,
  session: { runner },
}: OpenReproducer): Promise<{ file: string; pipeline: string }[]> {
  const fileIn = (folder: string): string => join(folder, "reproducer.mlir");
  const flags = (folder: string): Flag[] => [
    flag("mlir-disable-threading"),
    flag("mlir-pass-pipeline-crash-reproducer", fileIn(folder)),
    flag("mlir-pass-pipeline-local-reproducer"),
  ];
  const length = rulesOf(config.wanted).isMemoryFault?.(config.wanted) ? RUNS_FOR_MEMORY_FAULT : 1;
  const runs = Array.from({ length }, async () => {
    const file = fileIn((await compileForDump(runner, { config, best: config.start }, { flags })).folder);
    const pipeline = isFile(file) ? valueOf((await embeddedFlags(file)) ?? [], PIPELINE_FLAG) : undefined;
    return pipeline === undefined ? [] : [{ file, pipeline }];
  });
  const byPass = indexBy((await Promise.all(runs)).flat(), ({ pipeline }) => [pipeline]);
  return [...byPass.values()].sort((a, b) => b.length - a.length).flatMap((same) => same.slice(0, 1));
}

/** Reduces a snapshot with the `opt` tool. The result is undefined if that tool does not show the failure on it. */
async function reduceSnapshot(
  { config, session, settings, lookup }: OpenReproducer,
  printer: Printer,
  { program, pipeline }: Snapshot,
): Promise<ReductionState | undefined> {
  const tool = { ...printer.tool, env: config.pipeline[0].tool.env };
  // A pass may read a global flag of the compiler, so the flags that the `opt` tool also knows are passed on.
  const known = (await optionsOf(tool, lookup)).filter(({ isPass }) => !isPass);
  const shared = config.start.flags.filter(
    (each) => each.name !== PIPELINE_FLAG && known.some(({ name }) => name === each.name),
  );
  for (const text of plainerPipelines(pipeline)) {
    const stage = stageOf(tool, [flag(PIPELINE_FLAG, text), ...shared]);
    const source = fromDocument(print(program, "plain"));
    const options = { ...config.options, atLeast: "other-stack" } as const;
    const { seen: failure, outcome } = await check(
      session.runner,
      { pipeline: [stage], source },
      config.wanted,
      options,
    );
    if (!failure) continue;
    const part = { program, blame: blameIn(failure, program, "plain") };
    const finding = {
      failure,
      targets: [],
      pipeline: [stage],
      seconds: outcome.seconds,
      part,
      origin: "derived",
    } as const;
    const alone = await genericConfig(settings, session, finding, { program, style: "plain", printer });
    const context = { ...alone.context, isEssential: ({ name }: Flag) => name === PIPELINE_FLAG };
    const reduction = await new Reduction({ ...alone, context }, session).run();
    if (reduction) return reduction.state;
  }
  return undefined;
}

function originOf({ best, blame }: ReductionState, runs: readonly PassRun[]): Explanation["origin"] {
  if (isText(best.program)) return undefined;
  const graph = graphOf(best.program);
  const isInFunction = (op: Op): boolean =>
    graph.ancestors(op).some(isFunction) && !isConstant(op) && !graph.isTerminator(op);
  const [op] = [...graph.find(blame.ops), ...graph.ops].filter(isInFunction).map(kindOf);
  const pass = op && passThatMade(op, runs);
  return op && pass ? { op, pass } : undefined;
}
