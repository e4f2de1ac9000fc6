/** Reads the inputs that `python/capture` has recorded, and works out which of them belong to which compile. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDirectory, isFile } from "../../system/files.ts";
import { labelOf, type Compile, type ScriptCall } from "./compile.ts";
import { keep, type CompileRecord } from "./records.ts";

interface CallRecord {
  /** The name of the record's folder. Such names sort by time, together with those of the compiles. */
  readonly id: string;
  /** The test or the source line that made an example. */
  readonly name?: string;
  readonly function: string | null;
  readonly folder: string;
  /** An input is null if it has no data, as a meta tensor does, or if it is too large. */
  readonly inputs: readonly (string | null)[];
  readonly hasFailed?: boolean;
}

export interface Captured {
  readonly record: CompileRecord;
  readonly compile: Compile;
}

function callsIn(folder: string): CallRecord[] {
  const ids = isDirectory(folder) ? readdirSync(folder).sort() : [];
  return ids
    .filter((id) => isFile(join(folder, id, "call.json")))
    .map((id) => ({
      ...(JSON.parse(readFileSync(join(folder, id, "call.json"), "utf8")) as CallRecord),
      id,
    }));
}

/** Gives each compile the calls that the script has for it. The files of their inputs are copied into `store`. */
export async function withCalls(all: readonly Captured[], hook: string, store: string): Promise<Compile[]> {
  const examples = callsIn(join(hook, "examples"));
  const stored = async (call: CallRecord, from: ScriptCall["from"]): Promise<ScriptCall> => ({
    from,
    function: call.function ?? undefined,
    data: call.inputs.every((input) => input !== null)
      ? { inputs: call.inputs, folder: await keep(call.folder, store) }
      : undefined,
  });
  const compiles: Compile[] = [];
  for (const captured of all) {
    const { record, compile } = captured;
    const runs = callsIn(join(record.folder, "calls"));
    const linked = examples.filter(({ id }) => record.examples.includes(id));
    const calls: ScriptCall[] = [];
    for (const run of runs.toSorted((a, b) => Number(b.hasFailed) - Number(a.hasFailed)))
      calls.push(await stored(run, "script-call"));
    for (const example of linked.length > 0 ? linked : likelyExamples(captured, all, examples))
      calls.push(await stored(example, "script-example"));
    const provenance = { label: labelOf(compile.name), calls };
    compiles.push(calls.length > 0 ? { ...compile, provenance } : compile);
  }
  return compiles;
}

/**
 * Returns the examples that a compile may have come from, when its program has been changed since the export, as an
 * ONNX model is by its import. These are the latest exports that follow each other with no compile between them, except
 * for any that are known to belong to another compile.
 */
function likelyExamples(
  { record, compile }: Captured,
  all: readonly Captured[],
  examples: readonly CallRecord[],
): CallRecord[] {
  // The tests of a suite may run in parallel, so a test's compile is matched only with that test's exports.
  const isNear = (name = ""): boolean => !record.name.includes("::") || name === record.name;
  const idOf = (each: CompileRecord): string => basename(each.folder);
  const earlier = all.filter((each) => isNear(each.record.name) && idOf(each.record) < idOf(record));
  const before = examples.filter(({ id, name }) => isNear(name) && id < idOf(record));
  const latest = before.at(-1)?.id ?? "";
  const start = earlier.map((each) => idOf(each.record)).findLast((id) => id < latest) ?? "";
  const likely = before.filter(
    ({ id }) => id > start && !all.some((each) => each.record.examples.includes(id)),
  );

  // Each export accounts for one program. A program that is compiled after all of those came from somewhere else.
  const unlinked = earlier.filter((each) => idOf(each.record) > latest && each.record.examples.length === 0);
  const programs = [...new Set([...unlinked.map((each) => each.compile.input), compile.input])];
  return programs.indexOf(compile.input) < likely.length ? likely : [];
}
