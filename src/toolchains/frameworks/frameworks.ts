import { graphOf } from "../../mlir-edit/ir/graph.ts";
import type { Program } from "../../mlir-edit/ir/ir.ts";
import { kindOf } from "../../mlir-edit/ir/traits.ts";

/** A framework that models come from. Its code is `python/frameworks/in_NAME.py`. */
export interface Framework {
  /** The value of `--against`. */
  readonly name: string;
  readonly title: string;
  /** The ops that show a program to be its own. */
  readonly ops: RegExp;
  /** The packages that it needs. Python imports each by the same name. */
  readonly packages: readonly string[];
  /** What installing those takes. */
  readonly megabytes: number;
  /** How to export a model so that its ops say where they came from. */
  readonly keepingLocations: string;
}

export const FRAMEWORKS: readonly Framework[] = [
  {
    name: "onnxruntime",
    title: "onnxruntime",
    ops: /^onnx\./,
    packages: ["onnx", "onnxruntime"],
    megabytes: 250,
    keepingLocations: "give mlir-shrink the .onnx file",
  },
  {
    name: "torch",
    title: "PyTorch",
    ops: /^torch\.(aten|prims)\./,
    packages: ["torch", "numpy"],
    megabytes: 6000,
    keepingLocations: "save it with save_mlir() under a name that ends in .mlirbc",
  },
  {
    name: "jax",
    title: "JAX",
    ops: /^(stablehlo|chlo)\./,
    packages: ["jax"],
    megabytes: 600,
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
