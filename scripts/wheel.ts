/** Builds the Python wheel into dist-python/. It holds the bundled command, and needs no node_modules. */
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { withDir } from "tmp-promise";

const HELD = [
  "package.json",
  "dist/cli/main.js",
  "dist/bundle",
  "python/frameworks",
  "python/capture",
  "python/import_onnx.py",
];
const options = { recursive: true, filter: (path: string) => !path.includes("__pycache__") };

await withDir(
  async ({ path }) => {
    const [project, venv] = [join(path, "project"), join(path, "venv")];
    await cp("python/wheel", project, options);
    for (const name of ["README.md", "LICENSE"]) await cp(name, join(project, name));
    for (const name of HELD) await cp(name, join(project, "mlir_shrink", name), options);
    // Debian's Python has no pip outside a virtual environment.
    const run = execa({ stdio: "inherit" });
    await run`python3 -m venv ${venv}`;
    await run`${venv}/bin/pip wheel --disable-pip-version-check --no-deps --wheel-dir dist-python ${project}`;
  },
  { unsafeCleanup: true },
);
