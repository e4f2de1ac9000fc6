/** This module renders `repro.py`, the reproducer for someone who knows their framework better than IREE's tools. */
import { attribute } from "../../mlir-edit/ir/attributes.ts";
import type { ExpectedResult } from "../../oracle/kinds/kind.ts";
import { frameworkTitle } from "../../toolchains/frameworks/frameworks.ts";
import { argumentsOf } from "../../mlir-edit/edits/signature.ts";
import { functionName } from "../../oracle/data/entry.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { valueOf } from "../../system/flags.ts";
import { passedElement } from "../../tensors/seeded.ts";
import { runStageIn } from "../../toolchains/pipeline.ts";
import { REPRO_FILE } from "../../verify/recipe.ts";
import type { PythonReproducer } from "../facts.ts";
import type { Reproducer } from "../reproducer.ts";
import { REFERENCE_SCRIPT, referenceScript } from "./timing-script.ts";

/** Quotes text as a Python string. A JSON string literal is valid in Python too. */
const literal = (text: string): string => JSON.stringify(text);

/**
 * Returns `repro.py` and the files that it reads. If that script could not show the failure, only `repro.onnx` is
 * returned, if there is one. For a slowdown, the script is `reference.py`.
 */
export function frameworkFilesOf(
  reproducer: Reproducer,
  python: PythonReproducer,
  omitsScript = false,
): Map<string, Buffer> {
  const { summary, failure, recipe } = reproducer;
  if (summary.slowdown)
    return new Map([
      [REFERENCE_SCRIPT, Buffer.from(referenceScript(python, summary.slowdown))],
      ...python.files,
    ]);
  const isCompared = !!summary.reference?.framework && !!rulesOf(failure).comparesResults;
  const [{ tool }] = recipe.pipeline;
  // IREE's Python runtime takes and gives NumPy arrays, which cannot hold two elements in a byte.
  const isPacked =
    isCompared && /[<,x]([su]?i4|f4E\w+)>/.test(attribute(python.call.entry, "function_type") ?? "");
  const needsMore =
    isPacked ||
    Object.keys(tool.env ?? {}).length > 0 ||
    summary.run?.some((word) => /^--(parameters|module)/.test(word));
  // The script sets no limit on time or memory, so it could not show that one is exceeded.
  const canShow = !omitsScript && !needsMore && !rulesOf(failure).limit;
  if (tool.name !== "iree-compile" || !canShow || !(isCompared || failure.stage === "compile"))
    return new Map([...python.files].filter(([name]) => name === "repro.onnx"));
  return new Map([["repro.py", Buffer.from(pythonScript(reproducer, python, isCompared))], ...python.files]);
}

function pythonScript(reproducer: Reproducer, python: PythonReproducer, isCompared: boolean): string {
  const { compile, compiler } = reproducer.summary;
  const { source, inputs } = python;
  const title = frameworkTitle(python.framework);
  const problem = isCompared
    ? `gives other values than ${title}`
    : `cannot compile this program from ${title}`;
  const [imports = "", ...functions] = source.trimEnd().split("\n\n\n");
  const flags = compile.map((word) => `    ${literal(word)},`);
  const compiling = [
    `flags = [${flags.length > 0 ? ["", ...flags, ""].join("\n") : ""}]`,
    `${isCompared ? "compiled = " : ""}iree.compiler.compile_file(${literal(REPRO_FILE)}, extra_args=flags)`,
  ];
  const steps = [
    "os.chdir(os.path.dirname(os.path.abspath(__file__)))",
    ...(inputs.length > 0 || isCompared ? ["inputs = [", ...inputs.map((each) => `    ${each},`), "]"] : []),
    isCompared ? "expected = reference(*inputs)" : `reference(${inputs.length > 0 ? "*inputs" : ""})`,
    "",
    ...compiling,
    ...(isCompared ? comparison(reproducer, python) : []),
  ];
  const usesNumpy = isCompared || /\bnp\./.test(source + inputs.join());
  const head = [
    `# IREE ${compiler.replace(/\s/g, " ")} ${problem}. This exits with 1 until that is fixed.`,
    "import os",
    "",
    "import iree.compiler",
    ...(isCompared ? ["import iree.runtime"] : []),
    ...(usesNumpy ? ["import numpy as np"] : []),
    imports,
  ];
  return `${[head.join("\n"), ...functions, ...(isCompared ? [NUMBERS] : []), steps.join("\n")].join("\n\n\n")}\n`;
}

function comparison({ recipe, facts }: Reproducer, { call: { entry, inputs } }: PythonReproducer): string[] {
  const device = valueOf(runStageIn(recipe.pipeline)?.flags ?? [], "device") ?? "local-task";
  // The compiled function takes narrower types than the framework where the compiler demotes them.
  const declared = argumentsOf(entry).map(({ type }) => passedElement(type, new Map()));
  const passed = inputs.map(
    ({ element }, i) =>
      `inputs[${i}]${element === declared[i] && !/^(bf16|f8)/.test(element) ? "" : `.astype(${literal(numpyName(element))})`}`,
  );
  const args = passed.some((each) => each.includes("astype")) ? passed.join(", ") : "*inputs";
  return [
    `module = iree.runtime.load_vm_flatbuffer(compiled, driver=${literal(device.replace(/:.*/, ""))})`,
    `results = module[${literal(functionName(entry))}](${args})`,
    "results = results if isinstance(results, (list, tuple)) else [results]",
    ...(facts.expected ?? []).flatMap(resultCheck),
  ];
}

function resultCheck({ threshold, excused }: ExpectedResult, result: number): string[] {
  const both = `numbers(results[${result}]), numbers(expected[${result}]), rtol=0, atol=${threshold}`;
  if (excused === 0) return [`np.testing.assert_allclose(${both}, err_msg="Mismatch")`];
  return [
    `# Rounding alone can change ${excused} of these elements, as at a tie.`,
    `wrong = np.count_nonzero(~np.isclose(${both}, equal_nan=True))`,
    `assert wrong <= ${excused}, f"Mismatch in {wrong} elements"`,
  ];
}

const NUMBERS = `def numbers(array):
    array = np.asarray(array)
    return array if array.dtype.kind == "c" else array.astype(np.float64)`;

const numpyName = (element: string): string =>
  element === "i1"
    ? "bool"
    : element
        .toLowerCase()
        .replace(/^f8/, "f8_")
        .replace(/^(b?)f/, "$1float")
        .replace(/^(u?)i/, "$1int")
        .replace(/^cf/, "complex");
