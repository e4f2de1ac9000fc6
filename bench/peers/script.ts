/** The test script that a practised user would write for a case: cheap checks first, native tools, no symbolizing. */
import { constants } from "node:os";
import { quoteWords } from "../../src/system/shell.ts";
import { compileFlags, onDevice, toolOf, type Bug, type Case, type Flags } from "../cases.ts";

export interface ScriptOptions {
  /** Each program that still fails is copied here. */
  hits: string;
  /** When the budget ends, in seconds since 1970. No tool outlives it. */
  end: number;
  /** Lowering changes the names of the ops that the bug needs. */
  isLowered: boolean;
  /** The exit status that means "still fails". */
  status: 0 | 1;
}

const TIMED_OUT = 124;

const DIFFER = `awk '{ d = $1 - $2; m = $2 < 0 ? -$2 : $2; if ((d < 0 ? -d : d) > 1e-3 * (m < 1 ? 1 : m)) wrong = 1 } END { exit !wrong }'`;

export async function testScript(subject: Case, bug: Bug, options: ScriptOptions): Promise<string> {
  const { release, reference, run, timeout = 600 } = subject;
  const flags = { compile: compileFlags(subject, bug), run };
  const needs = options.isLowered ? [] : (bug.needs ?? []);
  const checks = [
    ...needs.map((words) => `grep -qF ${quoteWords([words])} "$program"`),
    `{ ${await commands(release, flags, "got")}; [ $? = ${statusOf(bug)} ]; }`,
    ...(bug.match ? [`grep -Pzq ${quoteWords([bug.match])} "$work/got"`] : []),
    ...(bug.passes_on ? [await commands(release, onDevice(flags, bug.passes_on), "control")] : []),
    ...(reference
      ? [
          await commands(reference.release ?? release, reference, "right"),
          `paste <(numbers got) <(numbers right) | ${DIFFER}`,
        ]
      : []),
  ];
  return `#!/bin/bash
export LLVM_DISABLE_SYMBOLIZATION=1
ulimit -c 0
program=\${1:-in.mlir}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
limited() { local left=$((${Math.ceil(options.end)} - EPOCHSECONDS)); ((left > 0)) && timeout -k 1 $((left < ${timeout} ? left : ${timeout})) "$@"; }
numbers() { grep -oP '^\\w+=\\K.*' "$work/$1" | grep -oP '[^\\s\\[\\]]+'; }
${checks.join(" &&\n")} || exit ${1 - options.status}
cp "$program" ${quoteWords([options.hits])}/$EPOCHREALTIME.mlir
exit ${options.status}
`;
}

async function commands(release: string, { compile, run }: Flags, log: string): Promise<string> {
  const line = async (tool: string, file: string, flags: readonly string[]): Promise<string> =>
    `limited ${quoteWords([await toolOf(release, tool), ...flags])} ${file} >"$work/${log}" 2>&1`;
  const compiling = await line("iree-compile", '"$program" -o "$work/m.vmfb"', compile);
  return run ? `${compiling} && ${await line("iree-run-module", '--module="$work/m.vmfb"', run)}` : compiling;
}

function statusOf({ exit }: Bug): number {
  if (exit === "timeout") return TIMED_OUT;
  return exit.startsWith("SIG") ? 128 + constants.signals[exit as NodeJS.Signals] : Number(exit);
}
