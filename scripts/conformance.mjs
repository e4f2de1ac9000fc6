// Checks the parser, the printer and the passes against a folder of MLIR test files, such as IREE's own.
//
//   npm run conformance -- FOLDER
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_RELEASE } from "../dist/toolchains/iree/install.js";
import { findTool } from "../dist/toolchains/tools.js";
import { readDocument, writeDocument } from "../dist/mlir-edit/syntax/blobs.js";
import { edit } from "../dist/mlir-edit/ir/ir.js";
import { parse } from "../dist/mlir-edit/syntax/parse.js";
import { print } from "../dist/mlir-edit/syntax/print.js";
import { graphOf } from "../dist/mlir-edit/ir/graph.js";
import { PASSES } from "../dist/reduce/passes/index.js";
import { Search } from "../dist/reduce/search/search.js";
import { rewrite } from "../dist/mlir-edit/ir/walk.js";

const [folder] = process.argv.slice(2);
const opt = await findTool("iree-opt", { iree: DEFAULT_RELEASE, cwd: ".", notify: console.error });
const scratch = mkdtempSync(join(tmpdir(), "conformance-"));
const [genericFile, printedFile] = ["generic.mlir", "printed.mlir"].map((name) => join(scratch, name));

function* programs() {
  for (const name of readdirSync(folder, { recursive: true })
    .filter((each) => each.endsWith(".mlir"))
    .sort()) {
    const parts = readFileSync(join(folder, name), "latin1").split(/^\/\/ -----.*$/m);
    for (const [position, text] of parts.entries()) yield { name: `${name}#${position}`, text };
  }
}

async function printsBack(program) {
  await writeDocument(printedFile, print(program, "as-written"));
  return readFileSync(printedFile, "latin1").trimEnd() === readFileSync(genericFile, "latin1").trimEnd();
}

/** The program is never taken to fail, so each pass proposes all that it can for it. */
async function checkPasses(name, program) {
  for (const pass of [...PASSES.structure, ...PASSES.polish]) {
    const row = (candidates[pass.name] ??= { candidates: 0, valid: 0, throws: 0 });
    const oracle = async (candidate) => {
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
        console.error(`${name}: ${pass.name}: ${/error: (.*)/.exec(stderr)?.[1].slice(0, 160)}`);
      return { kind: "passes" };
    };
    const { ops } = graphOf(program);
    const blame = { ops: [ops[ops.length >> 1].id], words: [] };
    const search = new Search({ program, flags: [] }, blame, oracle, {
      width: () => 1,
      signal: new AbortController().signal,
    });
    await pass.run(search, {}).catch((error) => {
      row.throws++;
      console.error(`${name}: ${pass.name} throws`, error);
    });
  }
}

const candidates = {};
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
  ]) {
    if (await printsBack(version)) tally[check]++;
    else console.error(`${name}: differs (${check})`);
  }
  await checkPasses(name, program);
}
rmSync(scratch, { recursive: true });
const total = (column) => Object.values(candidates).reduce((sum, row) => sum + row[column], 0);
console.table(candidates);
console.log(
  tally,
  `\n${total("valid")} of ${total("candidates")} candidates are valid (${((100 * total("valid")) / total("candidates")).toFixed(1)}%)`,
);
process.exitCode =
  total("throws") === 0 && tally.unchanged === tally.programs && tally.rebuiltFromTheTree === tally.programs
    ? 0
    : 1;
