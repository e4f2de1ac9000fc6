import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Program } from "../../mlir-edit/ir/ir.ts";
import { kindOf } from "../../mlir-edit/ir/traits.ts";

/** A framework that models come from. The Python code for each is in `python/frameworks/in_NAME.py`. */
export interface Framework {
  /** The value of `--against`. */
  readonly name: string;
  readonly title: string;
  /** Matches the ops that show that a program came from this framework. */
  readonly ops: RegExp;
  /** The packages that the framework needs. Python imports each under the same name. */
  readonly packages: readonly string[];
  /** The approximate size of those packages once installed. */
  readonly megabytes: number;
  /** What has been seen if the framework accepts a reproducer, in words that follow its title. */
  readonly acceptance: string;
  /** A tool that is asked about a program before the framework is. */
  readonly checker?: string;
  /** Whether the framework cannot be limited to a number of threads. */
  readonly usesEveryCore?: boolean;
  /** Advice on how to export a model so that its ops keep their source locations. */
  readonly keepingLocations: string;
}

export const FRAMEWORKS: readonly Framework[] = [
  {
    name: "onnxruntime",
    title: "onnxruntime",
    ops: /^onnx\./,
    packages: ["onnx", "onnxruntime"],
    megabytes: 250,
    checker: "onnx.checker",
    acceptance: "finds no fault when it loads the reproducer",
    keepingLocations: "give mlir-shrink the .onnx file",
  },
  {
    name: "torch",
    title: "PyTorch",
    ops: /^torch\.(aten|prims|quantized_decomposed)\./,
    packages: ["torch", "numpy"],
    megabytes: 6000,
    acceptance: "runs the reproducer",
    keepingLocations: "save it with save_mlir() under a name that ends in .mlirbc",
  },
  {
    name: "jax",
    title: "JAX",
    ops: /^(stablehlo|chlo)\./,
    packages: ["jax"],
    megabytes: 600,
    acceptance: "compiles the reproducer",
    usesEveryCore: true,
    keepingLocations: "save it with as_text(debug_info=True)",
  },
];

export const frameworkNamed = (name: string): Framework | undefined =>
  FRAMEWORKS.find((each) => each.name === name);

export const frameworkTitle = ({ framework, version }: { framework: string; version: string }): string =>
  `${frameworkNamed(framework)?.title ?? framework} ${version}`;

export const frameworkWith = (kinds: readonly string[]): Framework | undefined =>
  FRAMEWORKS.find(({ ops }) => kinds.some((kind) => ops.test(kind)));

export const frameworkOf = (program: Program): Framework | undefined =>
  frameworkWith(graphOf(program).ops.map(kindOf));
