/**
 * npm run bench:upstream -- [--peers] [CASE...]
 *
 * Reduces bugs of LLVM's own tools, each written anew after a public report and padded with healthy code. It needs
 * MLIR 22 on PATH under its plain names (Debian: /usr/lib/llvm-22/bin).
 */
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../src/result/render/markdown.ts";
import { which } from "../src/system/files.ts";
import { quoteWords } from "../src/system/shell.ts";
import { libraryFolderOf } from "../src/toolchains/jit-runner.ts";
import { ROOT } from "./cases.ts";
import { countOpsWith } from "./check.ts";
import { shrink } from "./measure.ts";
import { mlirReduce, shrinkRay, type Peer } from "./peers/peers.ts";
import { raceOn, TIMES_OURS } from "./peers/race.ts";

/** `case.json`. Commands have `{}` for the program, and `$RUN` for the runner. */
interface Case {
  report: string;
  command: string;
  against?: string;
  match?: string;
  /** Text that a program with this cause has. */
  needs: string[];
}

const CASES = join(ROOT, "bench/upstream");
/** A result may have this many more ops than `smallest.mlir`. */
const SLACK = 2;

const runner = which("mlir-runner");
if (!runner) throw new Error("mlir-runner is not on PATH.");
const libraries = libraryFolderOf({ path: runner });
const utilities = readdirSync(libraries).find((name) => name.startsWith("libmlir_c_runner_utils.so"));
const RUN = `mlir-runner -e main -entry-point-result=void -shared-libs=${join(libraries, utilities ?? "")}`;

const filledIn = (line: string, program: string): string => line.replace("{}", program).replace("$RUN", RUN);

/** Shell that succeeds if `$program` has the bug. For a miscompile, it also looks for undefined behaviour. */
function testOf({ command, against, match = "", needs }: Case): string {
  const on = (line: string): string => filledIn(line, '"$program"').replace(/(?<=^|\| )/g, "timeout 10 ");
  const poisoned = (line: string, byte: number): string =>
    `"$(export GLIBC_TUNABLES=glibc.malloc.tcache_count=0 MALLOC_PERTURB_=${byte}; ${on(line)} 2>&1)"`;
  const checked = against?.replace("{}", "{} -lower-affine -generate-runtime-verification");
  return [
    `mlir-opt "$program" -allow-unregistered-dialect -split-input-file >"$program.text"`,
    ...needs.map((text) => `grep -qF ${quoteWords([text])} "$program.text"`),
    ...(against && checked
      ? [
          `right=$(${on(against)}) && wrong=$(${on(command)}) && [ "$right" != "$wrong" ]`,
          `[ "$right" = ${poisoned(against, 17)} ] && [ "$right" = ${poisoned(checked, 201)} ]`,
        ]
      : [`[[ $({ ${on(command)}; } 2>&1) = *${quoteWords([match])}* ]]`]),
  ].join(" &&\n");
}

const PRELUDE = "#!/bin/bash\nset -o pipefail\nulimit -c 0\nexport LLVM_DISABLE_SYMBOLIZATION=1\n";
const countOps = (program: string): number | undefined => countOpsWith("mlir-opt", program);

async function measure(name: string, scratch: string, peers: readonly Peer[]): Promise<string[]> {
  const subject: Case = JSON.parse(readFileSync(join(CASES, name, "case.json"), "utf8"));
  const [input, smallest] = ["input.mlir", "smallest.mlir"].map((file) => join(CASES, name, file));
  const hasBug = (program: string, { needs } = subject): boolean => {
    copyFileSync(program, join(scratch, "tried.mlir"));
    const script = `${PRELUDE}program=tried.mlir\n${testOf({ ...subject, needs })}`;
    return spawnSync("bash", ["-c", script], { cwd: scratch }).status === 0;
  };
  if (!hasBug(input) || !hasBug(smallest, { ...subject, needs: [] }))
    throw new Error(`${name} does not fail here.`);

  const line = (text: string): string => filledIn(text, quoteWords([input]));
  const args = [
    ...(subject.against ? ["--against", line(subject.against)] : []),
    "--",
    line(subject.command),
  ];
  const { summary, seconds } = await shrink(args, join(scratch, name));
  const result = join(scratch, name, summary.failures[0].dir, "repro.mlir");
  const [ops = Infinity, known = 0] = [countOps(result), countOps(smallest)];
  const isSame = summary.failures.length === 1 && hasBug(result);
  if (!isSame || ops > known + SLACK) process.exitCode = 1;

  const cells = [];
  for (const peer of peers) {
    const { steps } = await raceOn(TIMES_OURS * seconds, {
      command: (script) => peer.command(script),
      prepare: async (output) => copyFileSync(input, output),
      script: async ({ hits }) =>
        `${PRELUDE}program=\${1:-in.mlir}\n{ ${testOf(subject)}; } 2>/dev/null || exit ${1 - peer.status}\n` +
        `cp "$program" ${quoteWords([hits])}/$EPOCHREALTIME.mlir\nexit ${peer.status}\n`,
      countOps,
    });
    const best = steps.at(-1);
    cells.push(
      best && best.ops < (countOps(input) ?? 0) ? `${best.ops} in ${best.seconds.toFixed(1)} s` : "none",
    );
  }
  const ours = `${ops} in ${seconds.toFixed(1)} s`;
  return [name, subject.report, `${countOps(input)}`, `${known}`, ours, isSame ? "yes" : "NO", ...cells];
}

const { values, positionals } = parseArgs({
  options: { peers: { type: "boolean" } },
  allowPositionals: true,
});
const peers = values.peers ? [mlirReduce, shrinkRay] : [];
const scratch = mkdtempSync(join(tmpdir(), "bench-"));
const rows = [];
try {
  for (const name of positionals.length > 0 ? positionals : readdirSync(CASES).sort()) {
    rows.push(await measure(name, scratch, peers));
    console.error(rows.at(-1)?.join(" | "));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
const peerNames = peers.map(({ name }) => name);
console.log(
  table(["Case", "Report", "Ops", "Smallest known", "mlir-shrink", "Same bug", ...peerNames], rows),
);
