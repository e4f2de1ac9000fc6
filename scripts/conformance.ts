// Checks the parser, the printer and the passes against a folder of MLIR test files, such as IREE's own.
//
//   npm run conformance -- FOLDER
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dir } from "tmp-promise";
import { graphOf } from "../src/mlir-edit/ir/graph.ts";
import { edit, type Program } from "../src/mlir-edit/ir/ir.ts";
import { rewrite } from "../src/mlir-edit/ir/walk.ts";
import { readDocument, writeDocument } from "../src/mlir-edit/syntax/blobs.ts";
import { parse } from "../src/mlir-edit/syntax/parse.ts";
import { print } from "../src/mlir-edit/syntax/print.ts";
import { PASSES } from "../src/reduce/passes/index.ts";
import type { Oracle } from "../src/reduce/search/case.ts";
import { Search } from "../src/reduce/search/search.ts";
import { withScope } from "../src/system/scope.ts";
import { DEFAULT_RELEASE } from "../src/toolchains/releases.ts";
import { findTool } from "../src/toolchains/tools.ts";

const [folder = ""] = process.argv.slice(2);
if (!folder) throw new Error("Give the folder to check.");
const opt = await withScope({}, (scope) =>
  findTool("iree-opt", { iree: DEFAULT_RELEASE, cwd: ".", scope, notify: console.error }),
);
const scratch = await dir({ unsafeCleanup: true });
const [genericFile, printedFile] = [join(scratch.path, "generic.mlir"), join(scratch.path, "printed.mlir")];

function* programs(): Generator<{ name: string; text: string }> {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((each) => each.endsWith(".mlir"))
    .sort()) {
    const parts = readFileSync(join(folder, name), "latin1").split(/^\/\/ -----.*$/m);
    for (const [position, text] of parts.entries()) yield { name: `${name}#${position}`, text };
  }
}

async function printsBack(program: Program): Promise<boolean> {
  await writeDocument(printedFile, print(program, "as-written"));
  return readFileSync(printedFile, "latin1").trimEnd() === readFileSync(genericFile, "latin1").trimEnd();
}

/** The program is never taken to fail, so each pass proposes all that it can for it. */
async function checkPasses(name: string, program: Program): Promise<void> {
  for (const pass of [...PASSES.structure, ...PASSES.polish]) {
    const row = (candidates[pass.name] ??= { candidates: 0, valid: 0, throws: 0 });
    const oracle: Oracle<Program> = async (candidate) => {
      await writeDocument(printedFile, print(candidate.program, "plain"));
      const { status, stderr } = spawnSync(opt.path, [
        "--allow-unregistered-dialect",
        printedFile,
        "-o",
        "/dev/null",
      ]);
      row.candidates++;
      if (status === 0) row.valid++;
      else if (process.env.VERBOSE)
        console.error(`${name}: ${pass.name}: ${/error: (.*)/.exec(`${stderr}`)?.[1]?.slice(0, 160)}`);
      return { kind: "passes" };
    };
    const { ops } = graphOf(program);
    const blame = { ops: [ops[ops.length >> 1]?.id ?? 0], words: [] };
    const search = new Search({ program, flags: [] }, blame, oracle, {
      width: () => 1,
      signal: new AbortController().signal,
    });
    await pass.run(search, {}).catch((error: unknown) => {
      row.throws++;
      console.error(`${name}: ${pass.name} throws`, error);
    });
  }
}

type Column = "candidates" | "valid" | "throws";

const candidates: Record<string, Record<Column, number>> = {};
const tally = { programs: 0, refusedByIreeOpt: 0, unchanged: 0, rebuiltFromTheTree: 0 };
for (const { name, text } of programs()) {
  const flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo"];
  const generic = spawnSync(opt.path, flags, { input: Buffer.from(text, "latin1"), maxBuffer: 1 << 28 });
  tally[generic.status === 0 ? "programs" : "refusedByIreeOpt"]++;
  if (generic.status !== 0) continue;
  writeFileSync(genericFile, generic.stdout);
  const program = parse(await readDocument(genericFile));
  const withoutSourceText = rewrite(program, (op) => edit(op, {}));
  for (const [check, version] of [
    ["unchanged", program],
    ["rebuiltFromTheTree", withoutSourceText],
  ] as const) {
    if (await printsBack(version)) tally[check]++;
    else console.error(`${name}: differs (${check})`);
  }
  await checkPasses(name, program);
}
await scratch.cleanup();
const total = (column: Column): number =>
  Object.values(candidates).reduce((sum, row) => sum + row[column], 0);
console.table(candidates);
console.log(
  tally,
  `\n${total("valid")} of ${total("candidates")} candidates are valid (${((100 * total("valid")) / total("candidates")).toFixed(1)}%)`,
);
process.exitCode =
  total("throws") === 0 && tally.unchanged === tally.programs && tally.rebuiltFromTheTree === tally.programs
    ? 0
    : 1;
