import { basename, join } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isExecutable } from "../system/files.ts";
import { runProcess, type ProcessResult } from "../system/process.ts";
import { assertSucceeded, cached, DEFAULT_RELEASE, makeVenv, packageOf } from "../toolchains/iree/install.ts";
import { isRelease, type Tool, type ToolLookup } from "../toolchains/tools.ts";

/** Imports with the compiler's own `iree-import-onnx` if that works, and else with one of its release. Returns the MLIR file. */
export async function importOnnx(
  model: string,
  folder: string,
  compiler: Tool,
  release: string,
  lookup: ToolLookup,
): Promise<string> {
  const { notify, signal } = lookup;
  const own = compiler.folders.map((folder) => join(folder, "iree-import-onnx")).find(isExecutable);
  const output = join(folder, `${basename(model).replace(/\.\w+$/, "")}.mlir`);
  const args = [model, "-o", output];
  notify("Importing the ONNX model");
  let result: ProcessResult | undefined =
    own === undefined ? undefined : await runProcess(own, args, { signal });
  if (!result || /ModuleNotFoundError|requires that the `onnx`/.test(result.output)) {
    const venv = await importerVenv(isRelease(release) ? release : DEFAULT_RELEASE, lookup);
    // The environment was built in another folder and then moved, which breaks its launchers but not its Python.
    result = await runProcess(join(venv, "bin/python"), ["-m", "iree.compiler.tools.import_onnx", ...args], {
      signal,
    });
  }
  if (result.exitCode === 0) return output;
  const reason = result.output.trim().split("\n").at(-1);
  throw new UsageError(
    `iree-import-onnx cannot import ${model}: ${reason}\nOnly failures after the import can be reduced.`,
  );
}

function importerVenv(release: string, { notify, signal }: ToolLookup): Promise<string> {
  return cached(`onnx-${release}`, async (folder) => {
    notify(`Installing the ONNX importer of IREE ${release}. This happens once.`);
    await makeVenv(folder, signal);
    const packages = [`${packageOf(release, "compiler")}==${release}`, "onnx"];
    const args = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", ...packages];
    assertSucceeded(
      await runProcess(join(folder, "bin/python"), args, { signal }),
      `install ${packages.join(" and ")}`,
    );
  });
}
