import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { cacheFolder } from "../../src/toolchains/cache.ts";
import { cachedVenv } from "../../src/toolchains/pip.ts";
import { needs } from "./needs.ts";
import { NEW } from "./releases.ts";

const { CI, MLIR_SHRINK_TEST_PYTHON } = process.env;

// PyTorch takes about 6 GB, so only CI installs it.
const NAME = CI ? "test-python-torch" : "test-python";
const PACKAGES = [
  `iree-base-compiler==${NEW}`,
  `iree-base-runtime==${NEW}`,
  "jax<=0.10.2",
  "onnx<=1.24.0",
  "onnxruntime<=1.32.0",
  "pytest",
  ...(CI ? ["torch<=2.16.0", "iree-turbine==3.9.0"] : []),
];

/** A Python with IREE and the frameworks. */
export const PYTHON = MLIR_SHRINK_TEST_PYTHON ?? join(cacheFolder(), NAME, "bin/python");

export const installPython = (context) =>
  MLIR_SHRINK_TEST_PYTHON ?? cachedVenv(NAME, () => PACKAGES, context);

export function needsTorch(context) {
  const { status } = spawnSync(PYTHON, ["-c", "import importlib.util as u; assert u.find_spec('torch')"]);
  needs(
    context,
    status === 0,
    "PyTorch (set MLIR_SHRINK_TEST_PYTHON to a Python that has it, and iree-turbine)",
  );
}
