/** For a slowdown, `repro.sh` times both sides. If the reference is a framework, `reference.py` times that side. */
import { quoteWords } from "../../system/shell.ts";
import { frameworkTitle } from "../../toolchains/frameworks/frameworks.ts";
import { mapStages, runStageIn, withRunFlags, type Pipeline } from "../../toolchains/pipeline.ts";
import { packageOf } from "../../toolchains/releases.ts";
import { asBenchmark, BENCHMARK, LEAST_MILLISECONDS } from "../../toolchains/running.ts";
import { commandLines } from "../../toolchains/shell-text.ts";
import { isRelease } from "../../toolchains/tools.ts";
import { REPRO_FILE, type Recipe } from "../../verify/recipe.ts";
import type { PythonReproducer } from "../facts.ts";
import type { FailureSummary, Slowdown } from "../summary.ts";

export const REFERENCE_SCRIPT = "reference.py";
const ROUNDS = 7;

/** Returns the command that compiles the reproducer, and the one that times it. */
export function benchmarkLines(pipeline: Pipeline, { call }: Recipe, stem: string): string[] {
  const timed = mapStages(pipeline, (stage) => (stage === runStageIn(pipeline) ? asBenchmark(stage) : stage));
  return commandLines(withRunFlags(timed, call), REPRO_FILE, stem);
}

/** Whether the reference is another build of IREE, whose tools the reader has to point to. */
const hasOtherTools = ({ pipeline, reference }: Recipe): boolean =>
  !!reference && reference[0].tool.path !== pipeline[0].tool.path;

/** Without these lines, a wrong folder would make the script compare the tools on PATH with themselves, and pass. */
function requiringTools(release = ""): string[] {
  const wheels = (["compiler", "runtime"] as const).map((part) => `${packageOf(release, part)}==${release}`);
  const folder = isRelease(release)
    ? `the bin folder of a venv with ${wheels.join(" and ")}`
    : "the faster build's tools";
  return [
    `for tool in iree-compile ${BENCHMARK}; do`,
    "  PATH=${REFERENCE_PATH:-/nowhere} command -v $tool >/dev/null && continue",
    `  echo ${quoteWords([`Set REFERENCE_PATH to the absolute path of ${folder}.`])} >&2`,
    "  exit 2",
    "done",
  ];
}

export function timingSteps(summary: FailureSummary, { factor }: Slowdown, recipe: Recipe): string[] {
  const [compile = "", benchmark = ""] = benchmarkLines(recipe.pipeline, recipe, "repro");
  const [compileOther, benchmarkOther] = recipe.reference
    ? benchmarkLines(recipe.reference, recipe, "reference")
    : [];
  const tools = hasOtherTools(recipe) ? 'PATH="$REFERENCE_PATH:$PATH" ' : "";
  const reference =
    benchmarkOther === undefined
      ? `"\${PYTHON:-python3}" ${REFERENCE_SCRIPT}`
      : `${tools}${benchmarkOther} 2>&1 | milliseconds`;
  return [
    ...(tools ? requiringTools(summary.reference?.compiler) : []),
    `milliseconds() { awk -F, ${quoteWords([LEAST_MILLISECONDS])}; }`,
    compile,
    ...(compileOther === undefined ? [] : [tools + compileOther]),
    "slow=0",
    `for _ in $(seq ${ROUNDS}); do`,
    `  own=$(${benchmark} 2>&1 | milliseconds)`,
    `  reference=$(${reference})`,
    '  echo "$own ms, and $reference ms for the reference"',
    `  if awk "BEGIN { exit !($own > ${factor} * $reference) }"; then slow=$((slow + 1)); fi`,
    "done",
    `if [ $slow -gt ${ROUNDS >> 1} ]; then`,
    `  echo "In $slow of ${ROUNDS} rounds it runs over ${factor} times as long as the reference."`,
    "  exit 1",
    "fi",
  ];
}

export function referenceScript(
  { source, inputs, framework }: PythonReproducer,
  { threads }: Slowdown,
): string {
  const [imports = "", ...parts] = source.trimEnd().split("\n\n\n");
  const head = [
    `# Prints the milliseconds that one run of ${REPRO_FILE}'s ops takes in ${frameworkTitle(framework)}.`,
    "import os",
    "import timeit",
    "",
    "import numpy as np",
    imports,
    "",
    "os.chdir(os.path.dirname(os.path.abspath(__file__)))",
  ];
  const steps = [
    "inputs = [",
    ...inputs.map((each) => `    ${each},`),
    "]",
    `timer = timeit.Timer(prepared(${threads}, *inputs))`,
    "calls, _ = timer.autorange()",
    "print(1000 * min(timer.repeat(2, calls)) / calls)",
  ];
  return `${[head.join("\n"), ...parts, steps.join("\n")].join("\n\n\n")}\n`;
}
