/** Judges programs with nothing of mlir-shrink's oracle, so that a mistake in that cannot hide. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { NEWEST, onDevice, toolOf, type Bug, type Case, type Flags } from "./cases.ts";

export interface Attempt {
  stage: "compile" | "run";
  exit: string;
  text: string;
}

export async function attempt(
  release: string,
  program: string,
  { compile, run }: Flags,
  seconds = 600,
): Promise<Attempt> {
  const folder = mkdtempSync(join(tmpdir(), "bench-"));
  const module = join(folder, "module.vmfb");
  const execute = async (stage: Attempt["stage"], tool: string, args: string[]): Promise<Attempt> => {
    const options = {
      cwd: dirname(program),
      timeout: 1000 * seconds,
      killSignal: "SIGKILL",
      maxBuffer: 1 << 29,
      encoding: "latin1",
    } as const;
    const { status, signal, error, stdout, stderr } = spawnSync(await toolOf(release, tool), args, options);
    return { stage, exit: error ? "timeout" : (signal ?? `${status}`), text: stderr + stdout };
  };
  try {
    const compiled = await execute("compile", "iree-compile", [program, ...compile, "-o", module]);
    return compiled.exit !== "0" || !run
      ? compiled
      : await execute("run", "iree-run-module", [
          `--module=${module}`,
          "--output_max_element_count=1000000",
          ...run,
        ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function showsBug(
  subject: Case,
  bug: Bug,
  program: string,
  flags: Flags & { reference?: Flags },
): Promise<boolean> {
  const { release, reference, timeout } = subject;
  const got = await attempt(release, program, flags, timeout);
  const code = readFileSync(program, "latin1").replace(/^\s*\/\/.*/gm, "");
  if (
    got.stage !== (subject.run ? "run" : "compile") ||
    got.exit !== bug.exit ||
    !(bug.needs ?? []).every((words) => code.includes(words))
  )
    return false;
  if (bug.passes_on)
    return (await attempt(release, program, onDevice(flags, bug.passes_on), 60)).exit === "0";
  if (bug.kind !== "numerics" || !flags.reference)
    return new RegExp(bug.match ?? "").test(got.text) && bug.kind !== "numerics";
  const right = await attempt(reference?.release ?? release, program, flags.reference);
  const wanted = numbersIn(right.text);
  const differs = (value: number, i: number): boolean =>
    !Object.is(value, wanted[i]) && !(Math.abs(value - wanted[i]) <= 1e-3 * Math.max(1, Math.abs(wanted[i])));
  return right.exit === "0" && numbersIn(got.text).some(differs);
}

/** Whether the bug is gone with the newest release: the commands succeed, and give the reference's values. */
export async function passesOnNewest(
  subject: Case,
  bug: Bug,
  program: string,
  flags: Flags & { reference?: Flags },
): Promise<boolean> {
  const { exit } = await attempt(NEWEST, program, flags, subject.timeout);
  return (
    exit === "0" &&
    !(bug.kind === "numerics" && (await showsBug({ ...subject, release: NEWEST }, bug, program, flags)))
  );
}

const numbersIn = (text: string): number[] =>
  [...text.matchAll(/^\w+=(.*)/gm)]
    .flatMap(([, values]) => values.match(/[^\s[\]]+/g) ?? [])
    .map((word) => Number(word.replace(/inf/i, "Infinity")));

/** Nothing if the program does not verify. */
export const countOps = async (release: string, program: string): Promise<number | undefined> =>
  countOpsWith(await toolOf(release, "iree-opt"), program);

export function countOpsWith(opt: string, program: string): number | undefined {
  const flags = [
    "--allow-unregistered-dialect",
    "--mlir-print-op-generic",
    "--split-input-file",
    "--mlir-elide-resource-strings-if-larger=8",
    "--mlir-elide-elementsattrs-if-larger=8",
  ];
  const { status, stdout } = spawnSync(opt, [...flags, program], {
    encoding: "latin1",
    maxBuffer: 1 << 29,
  });
  return status === 0
    ? (stdout.match(/^\s*(%\S+ = )?"(?!builtin\.module"|(func|util)\.(func|return)")[\w.]+"\(/gm)?.length ??
        0)
    : undefined;
}
