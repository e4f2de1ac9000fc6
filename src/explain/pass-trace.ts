/** Watches a compile pass by pass. */
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Program } from "../mlir-edit/ir/ir.ts";
import { symbolName } from "../mlir-edit/ir/traits.ts";
import { testOf } from "../oracle/config.ts";
import { passName } from "../reduce/search/pass-pipeline.ts";
import { flag, withFlags } from "../system/flags.ts";
import type { OpenReproducer } from "./open-reproducer.ts";

/** Older releases print `Name (argument)`, and newer ones `Name: argument{options}`. */
const HEADER =
  /^\/\/ -+\/\/ IR Dump Before \S+?(?: \(([\w-]+)\)|: (.*?)) \('([\w.]+)' operation(?:: @(\S+))?\)/;
const OP_NAME = /\b[a-z_]+\.[a-z_.]+\b/g;

/** The programs before this many of the last passes are kept. */
const KEPT_PROGRAMS = 6;
const MAX_LINES = 20_000;

export interface PassRun {
  /** As a pipeline names it, with any options. */
  readonly pass: string;
  /** The op that it runs on. */
  readonly op: string;
  readonly symbol?: string;
  /** The kinds of op in the program before it. */
  readonly kinds: Set<string>;
  /** That program. Empty except for the last passes. */
  lines: string[];
}

/** Every pass that the reproducer goes through, up to the one that fails. */
export async function tracePasses({ config, session: { runner } }: OpenReproducer): Promise<PassRun[]> {
  const { pipeline, source } = testOf(config, config.start);
  const [first] = pipeline;
  const flags = withFlags(first.flags, [
    ...(first.toolchain.printsPasses ?? []),
    flag("mlir-print-ir-module-scope"),
  ]);
  const runs: PassRun[] = [];
  let open: PassRun | undefined;
  const onLine = (line: string): void => {
    const [, old, pass = old, op = "", symbol] = HEADER.exec(line) ?? [];
    if (pass !== undefined) {
      runs.push((open = { pass, op, symbol, kinds: new Set(), lines: [] }));
      runs.at(-1 - KEPT_PROGRAMS)?.lines.splice(0);
    } else if (open) {
      if (open.lines.length < MAX_LINES) open.lines.push(line);
      for (const name of line.match(OP_NAME) ?? []) open.kinds.add(name);
      // What follows the module is the compiler's own output.
      if (/^\}(?!-)/.test(line)) open = undefined;
    }
  };
  await runner.withProgram(source, config.options.signal, (file, folder) =>
    runner.runPipeline([{ ...first, flags }], file, folder, { ...config.options, onLine }),
  );
  return runs;
}

/** The last pass after which the program has this kind of op, and before which it has none. */
export function passThatMade(kind: string, runs: readonly PassRun[]): string | undefined {
  const maker = runs.findLast(({ kinds }, i) => !kinds.has(kind) && runs[i + 1]?.kinds.has(kind));
  return maker && passName(maker.pass);
}

/** The ops that a pass is nested in, outermost first. `later` are those of the pass that follows it. */
export function nestsOf({ op, symbol }: PassRun, program: Program, later: readonly string[]): string[] {
  if (later.includes(op)) return later.slice(0, later.lastIndexOf(op) + 1);
  const graph = graphOf(program);
  const anchor = graph.ops.find((each) => each.name === op && symbolName(each) === symbol);
  return anchor ? [...graph.ancestors(anchor).reverse(), anchor].map(({ name }) => name) : ["builtin.module"];
}
