/** This module writes the patched model into a temporary folder, from which it is tested and then handed over. */
import { readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { ParsedInput } from "../input/load.ts";
import { graphOf } from "../mlir-edit/ir/graph.ts";
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import { calleeOf, isConstant, kindOf } from "../mlir-edit/ir/traits.ts";
import { allOps, childrenOf } from "../mlir-edit/ir/walk.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { publicFunctions } from "../oracle/data/entry.ts";
import { fromDocument, fromFile } from "../oracle/source.ts";
import { PATCHED_ONNX } from "../result/patch-files.ts";
import { NAME_AT_END } from "../result/sites.ts";
import { isInside } from "../system/files.ts";
import type { Scope } from "../system/scope.ts";
import type { FrameworkProcess, ImportedNode } from "../toolchains/frameworks/framework-process.ts";

/** Writes the program with its source locations, and returns it as an input whose source is the written file. */
export async function writtenModel(
  original: ParsedInput,
  program: Program,
  scope: Scope,
): Promise<ParsedInput> {
  const generic = print(program, "as-written");
  const source = fromDocument({
    ...generic,
    text: await withLastingLocations(generic.text, original, scope),
  });
  const printed = await original.printer?.print(source, "custom-with-locations");
  const path = printed?.path ?? (await source.pathIn(await scope.scratch.folder()));
  return { ...original, program, source: await fromFile(path) };
}

/**
 * An op without a location of its own has its line in the input. If the input is a temporary file, as an imported ONNX
 * model is, then the folder is left out of that location, and the name of the op's node is added.
 */
async function withLastingLocations(
  text: string,
  { path, nodeNames }: ParsedInput,
  scope: Scope,
): Promise<string> {
  if (!isInside(path, scope.scratch.root)) return text;
  const lines = nodeNames === undefined ? [] : (await readFile(nodeNames, "latin1")).split("\n");
  return text.replace(
    /loc\("((?:[^"\\]|\\.)*)(":(\d+):\d+)\)/g,
    (whole, file: string, rest: string, line: string) => {
      const [place, node] = [
        `"${basename(file)}${rest}`,
        NAME_AT_END.exec(lines[Number(line) - 1] ?? "")?.[1],
      ];
      if (!file.startsWith(scope.scratch.root)) return whole;
      return node === undefined ? `loc(${place})` : `loc("${node}"(${place}))`;
    },
  );
}

/** Writes the user's ONNX model into `folder` with the same changes. Returns the reason if that cannot be done. */
export async function writeOnnx(
  { program: original, onnxModel }: ParsedInput,
  program: Program,
  framework: FrameworkProcess,
  folder: string,
): Promise<string | undefined> {
  const [[before], [entry]] = [publicFunctions(original), publicFunctions(program)];
  if (!before || !entry || onnxModel === undefined) return "the model has no function";
  const isUnchanged = (op: Op): boolean =>
    graphOf(program).op(op.id) === op &&
    allOps([op]).every(
      (inner) =>
        calleeOf(inner) === undefined || graphOf(original).symbolsNamed(calleeOf(inner)).every(isUnchanged),
    );
  const imported = childrenOf(before)
    .filter((op) => op.results.length > 0 && !isConstant(op))
    .map((op): ImportedNode => ({
      kind: kindOf(op),
      operands: op.operands.map(({ id }) => id),
      results: op.results.map(({ id }) => id),
      isUnchanged: isUnchanged(op),
    }));
  const output = join(folder, PATCHED_ONNX);
  const reply = await framework.savePatched(
    { program, entry, inputs: [] },
    { model: onnxModel, output, imported },
  );
  if (!("error" in reply)) return undefined;
  // The file is checked after it is written, and one that the checker rejects must not be handed over.
  for (const path of [output, `${output}.data`]) await rm(path, { force: true });
  return reply.error;
}
