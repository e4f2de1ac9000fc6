/** The other reducers, each started as its own documentation advises. */
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { which } from "../../src/system/files.ts";
import { quoteWords } from "../../src/system/shell.ts";
import { cached } from "../../src/toolchains/cache.ts";
import {
  compileFlags,
  NEWEST,
  onnxPython,
  pythonWith,
  ROOT,
  toolOf,
  torchPython,
  writeModel,
  type Case,
} from "../cases.ts";

export interface Peer {
  name: string;
  /** Default: any case. */
  takes?(subject: Case): boolean;
  /** Writes the input in the form that the peer reads, and says whether that lowered it. */
  prepare(subject: Case, input: string, output: string): Promise<{ isLowered: boolean }>;
  /** To be run in a folder that holds `in.mlir`. */
  command(script: string, release?: string): Promise<string[]>;
  /** The script's exit status for "still fails". */
  status: 0 | 1;
}

const asItIs: Peer["prepare"] = async (_, input, output) => {
  copyFileSync(input, output);
  return { isLowered: false };
};

function installed(program: string, debianPackage: string): string {
  const path = which(program);
  if (!path) throw new Error(`The peers need ${program} on PATH (Debian: ${debianPackage}).`);
  return path;
}

/** The wheels have no launcher for iree-reduce, but their library has its `main`. */
const CALL_MAIN = `import ctypes, sys
words = [b"iree-reduce", *map(str.encode, sys.argv[2:])]
sys.exit(ctypes.CDLL(sys.argv[1]).ireeReduceRunMain(len(words), (ctypes.c_char_p * len(words))(*words)))`;

const ireeReduce: Peer = {
  name: "iree-reduce",
  status: 0,
  async prepare(subject, input, output) {
    const { release, bugs } = subject;
    const isForeign = /\b(torch|stablehlo|tosa)\./.test(
      execFileSync("head", ["-c", "1000000", input], { encoding: "latin1" }),
    );
    if (!isForeign) return asItIs(subject, input, output);
    const flags = [...compileFlags(subject, bugs[0]), "--compile-to=input", "-o", output];
    try {
      execFileSync(await toolOf(release, "iree-compile"), [input, ...flags], { stdio: "ignore" });
      return { isLowered: true };
    } catch {
      // The failure is in the lowering itself.
      return asItIs(subject, input, output);
    }
  },
  async command(script, release = NEWEST) {
    const library = join(dirname(await toolOf(release, "iree-compile")), "libIREECompiler.so");
    return [installed("python3", "python3"), "-c", CALL_MAIN, library, script, "in.mlir", "-o", "out.mlir"];
  },
};

/**
 * All that Shrink Ray needs but for its language models, which take a long native build. Version 2 of the language pack
 * lacks a function that Shrink Ray calls at its start.
 */
const SHRINK_RAY_NEEDS =
  "binaryornot black chardet click exceptiongroup humanize libcst textual textual-plotext tree-sitter tree-sitter-language-pack<2 trio";

export const shrinkRay: Peer = {
  name: "Shrink Ray",
  status: 0,
  prepare: asItIs,
  async command(script) {
    const venv = await cached("bench-shrinkray-26.9.13", async (folder) => {
      execFileSync(installed("python3.12", "none; use pyenv or uv"), ["-m", "venv", folder]);
      for (const words of [
        ["--no-deps", "shrinkray==26.9.13"],
        ["--only-binary=:all:", ...SHRINK_RAY_NEEDS.split(" ")],
      ])
        execFileSync(join(folder, "bin/python"), ["-m", "pip", "install", "--quiet", ...words], {
          stdio: "pipe",
        });
    });
    const flags =
      "--ui=basic --no-llm --no-history --assume-deterministic --parallelism=2 --formatter=none --input-type=arg";
    return [join(venv, "bin/python"), "-m", "shrinkray", ...flags.split(" "), script, "in.mlir"];
  },
};

const cVise: Peer = {
  name: "C-Vise",
  status: 0,
  prepare: asItIs,
  command: async (script) => [installed("cvise", "cvise"), "--not-c", "-n", "2", script, "in.mlir"],
};

export const mlirReduce: Peer = {
  name: "mlir-reduce",
  status: 1,
  async prepare({ release }, input, output) {
    execFileSync(await toolOf(release, "iree-opt"), [input, "--mlir-print-op-generic", "-o", output]);
    return { isLowered: false };
  },
  command: async (script) => [
    installed("mlir-reduce-22", "mlir-22-tools"),
    "in.mlir",
    "--allow-unregistered-dialect",
    `-reduction-tree=traversal-mode=0 test=${script}`,
    "-o",
    "out.mlir",
  ],
};

const POLYGRAPHY_NEEDS = [
  "polygraphy==0.53.6",
  "onnx-graphsurgeon==0.6.1",
  "onnx==1.17.0",
  "onnxruntime",
  "sympy",
];

/** Polygraphy writes each candidate under this name, and takes a check that exits with 0 as a pass. */
const IMPORT_AND_TEST =
  '"$0" -m iree.compiler.tools.import_onnx polygraphy_debug.onnx -o in.mlir || exit 0; "$1"';

const polygraphy: Peer = {
  name: "Polygraphy",
  status: 1,
  takes: ({ model }) => model !== undefined,
  async prepare({ release, model }, _, output) {
    writeModel(await onnxPython(release), "import_model.py", model, join(dirname(output), "in.onnx"));
    return { isLowered: false };
  },
  async command(script, release = NEWEST) {
    const python = await pythonWith("polygraphy", POLYGRAPHY_NEEDS);
    const check = ["bash", "-c", IMPORT_AND_TEST, await onnxPython(release), script];
    const reduce = (words: string): string =>
      quoteWords([
        python,
        join(dirname(python), "polygraphy"),
        "debug",
        "reduce",
        ...words.split(" "),
        "--check",
        ...check,
      ]);
    // Its documentation advises a linear search on what bisecting leaves.
    return [
      "bash",
      "-c",
      `${reduce("in.onnx -o half.onnx --mode=bisect")} && ${reduce("half.onnx -o out.onnx --mode=linear")}`,
    ];
  },
};

const minifier: Peer = {
  name: "PyTorch's minifier",
  status: 0,
  takes: ({ torchModel }) => torchModel !== undefined,
  async prepare({ torchModel }, _, output) {
    writeModel(await torchPython(), "export_model.py", torchModel, join(dirname(output), "in.pt2"));
    return { isLowered: false };
  },
  command: async (script) => [await torchPython(), join(ROOT, "bench/peers/minify.py"), "in.pt2", script],
};

export const PEERS = [ireeReduce, shrinkRay, cVise, mlirReduce, polygraphy, minifier];
