/**
 * npm run bench:noise -- [--runs N]
 *
 * Compares a compiler with itself at `--slower 1.2`. Half of the runs share the machine with loops that start and stop.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { shrink } from "../../src/library.ts";
import { CannotTellError, NothingFailsError } from "../../src/system/errors.ts";
import { NEWEST } from "../cases.ts";

const FLAGS = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"];

const MODEL = `func.func @main(%x: tensor<256x256xf32>, %w: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %product = linalg.matmul ins(%x, %w : tensor<256x256xf32>, tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>
  %result = math.tanh %product : tensor<256x256xf32>
  return %result : tensor<256x256xf32>
}`;

/** Spins and sleeps in turn, each for up to 0.4 s, which is about as long as a few rounds take. */
const BURSTS = `for (const nap = new Int32Array(new SharedArrayBuffer(4)); ; Atomics.wait(nap, 0, 0, 400 * Math.random()))
  for (const end = Date.now() + 400 * Math.random(); Date.now() < end; );`;

async function verdictIn(cwd: string, output: string): Promise<string> {
  try {
    await shrink({
      cwd,
      output,
      iree: NEWEST,
      against: FLAGS.join(" "),
      slower: 1.2,
      command: ["iree-compile", "m.mlir", ...FLAGS],
    });
    return "a slowdown";
  } catch (error) {
    if (!(error instanceof NothingFailsError)) throw error;
    return error instanceof CannotTellError ? "cannot tell" : "no slowdown";
  }
}

const { values } = parseArgs({ options: { runs: { type: "string", default: "50" } } });
const folder = mkdtempSync(join(tmpdir(), "bench-"));
writeFileSync(join(folder, "m.mlir"), MODEL);
for (const [machine, loops] of Object.entries({ quiet: 0, busy: availableParallelism() })) {
  const workers = Array.from({ length: loops }, () => new Worker(BURSTS, { eval: true }));
  const counts: Record<string, number> = { "a slowdown": 0, "no slowdown": 0, "cannot tell": 0 };
  for (let run = 0; run < Number(values.runs) / 2; run++)
    counts[await verdictIn(folder, `${machine}-${run}`)]++;
  await Promise.all(workers.map((worker) => worker.terminate()));
  console.log(machine, counts);
}
rmSync(folder, { recursive: true });
