/** This module traces a compile pass by pass, by reading the IR that the compiler prints before each pass. */
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { symbolName } from "../mlir-edit/ir/traits.ts";
import { testOf } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import { passName } from "../reduce/search/pass-pipeline.ts";
import { flag, withFlags } from "../system/flags.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/**
 * Matches the header of an IR dump. Older releases print `Name (argument)`, and newer ones `Name: argument{options}`.
 */
const HEADER =
  /^\/\/ -+\/\/ IR Dump Before \S+?(?: \(([\w-]+)\)|: (.*?)) \('([\w.]+)' operation(?:: @(\S+))?\)/;
const OP_NAME = /\b[a-z_]+\.[a-z_.]+\b/g;

/** The program before a pass is kept only for this many passes at the end of the trace. */
const KEPT_PROGRAMS = 6;
const MAX_LINES = 20_000;

/** A compile that is too slow is traced for this long, whatever the timeout is. That shows where its time goes. */
const TRACED_SECONDS = 15;

export interface PassRun {
  /** The pass as a pass pipeline names it, with any options. */
  readonly pass: string;
  /** The name of the op that the pass runs on. */
  readonly op: string;
  readonly symbol?: string;
  /** The time from the end of the printed program to the next pass, or to the end of the compile. */
  seconds: number;
  /** The kinds of op in the program before the pass. */
  readonly kinds: Set<string>;
  /** The text of the program before the pass. The list is empty except for the last few passes. */
  lines: string[];
}

export const canTrace = ({ config: { wanted, pipeline } }: OpenReproducer): boolean =>
  wanted.stage === "compile" && pipeline.length === 1 && pipeline[0].toolchain.printsPasses !== undefined;

/**
 * Returns every pass that the reproducer goes through, up to the one that fails. With `isBrief` the programs are left
 * out, because printing a large one can take far longer than the passes do.
 */
export async function tracePasses(
  { config, session: { runner } }: OpenReproducer,
  { isBrief = false } = {},
): Promise<PassRun[]> {
  const seconds = rulesOf(config.wanted).limit === "time" ? TRACED_SECONDS : config.options.seconds;
  const { pipeline, source } = testOf(config, config.start);
  const [first] = pipeline;
  const flags = withFlags(first.flags, [
    ...(first.toolchain.printsPasses ?? []),
    flag("mlir-print-ir-module-scope"),
    ...(isBrief ? [flag("mlir-print-skip-regions")] : []),
  ]);
  const runs: PassRun[] = [];
  let open: PassRun | undefined;
  let printedAt = 0;
  const endLatest = (): void => {
    const latest = runs.at(-1);
    if (latest) latest.seconds = (performance.now() - printedAt) / 1000;
  };
  const onLine = (line: string): void => {
    const [, old, pass = old, op = "", symbol] = HEADER.exec(line) ?? [];
    if (pass !== undefined) {
      endLatest();
      printedAt = performance.now();
      runs.push((open = { pass, op, symbol, seconds: 0, kinds: new Set(), lines: [] }));
      runs.at(-1 - KEPT_PROGRAMS)?.lines.splice(0);
    } else if (open) {
      printedAt = performance.now();
      if (open.lines.length < MAX_LINES) open.lines.push(line);
      for (const name of line.match(OP_NAME) ?? []) open.kinds.add(name);
      // The dump ends with the module's closing brace. The lines after it are the compiler's own output.
      if (/^\}(?!-)/.test(line)) open = undefined;
    }
  };
  await runner.withProgram(source, config.options.signal, (file, folder) =>
    runner.runPipeline([{ ...first, flags }], file, folder, { ...config.options, seconds, onLine }),
  );
  endLatest();
  return runs;
}

/** Returns the last pass after which the program has this kind of op, and before which it has none. */
export function passThatMade(kind: string, runs: readonly PassRun[]): string | undefined {
  const maker = runs.findLast(({ kinds }, i) => !kinds.has(kind) && runs[i + 1]?.kinds.has(kind));
  return maker && passName(maker.pass);
}

/**
 * Returns the names of the ops that a pass is nested in, outermost first. `later` is the same list for the pass that
 * follows it.
 */
export function nestsOf({ op, symbol }: PassRun, program: Program, later: readonly string[]): string[] {
  if (later.includes(op)) return later.slice(0, later.lastIndexOf(op) + 1);
  const graph = graphOf(program);
  const anchor = graph.ops.find((each) => each.name === op && symbolName(each) === symbol);
  return anchor ? [...graph.ancestors(anchor).reverse(), anchor].map(({ name }) => name) : ["builtin.module"];
}
