import { basename, join } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isFile, readHead } from "../system/files.ts";
import { runHelper } from "../system/helper.ts";
import { pythonFile } from "../system/python.ts";
import { hasModules, pythonBeside } from "../toolchains/frameworks/environment.ts";
import { cachedVenv } from "../toolchains/pip.ts";
import { DEFAULT_RELEASE, packageOf } from "../toolchains/releases.ts";
import { isRelease, type Tool, type ToolLookup } from "../toolchains/tools.ts";

/** IREE's guide advises this opset, because its importer lacks many older forms of ops. */
const ADVISED_OPSET = 17;
const HEAD_BYTES = 1 << 20;
const MODULES = ["onnx", "iree.compiler"];

export interface Importer {
  readonly compiler: Tool;
  readonly release: string;
  readonly lookup: ToolLookup;
}

/**
 * Imports an ONNX model. `path` is the MLIR file to reduce, and `asGiven` is the file that identifies the job. The two
 * differ only if the opset was upgraded without the user asking for it.
 */
export async function importOnnx(
  model: string,
  opset: number | undefined,
  importer: Importer,
): Promise<{ path: string; asGiven: string; onnxModel: string }> {
  const imported = await importAtBestOpset(model, opset, importer);
  // A model that is converted to another opset is saved beside its MLIR.
  return { ...imported, onnxModel: [`${imported.path}.onnx`].find(isFile) ?? model };
}

async function importAtBestOpset(
  model: string,
  opset: number | undefined,
  importer: Importer,
): Promise<{ path: string; asGiven: string }> {
  const { notify } = importer.lookup;
  notify("Importing the ONNX model");
  const asGiven = await importAt(model, opset, importer).catch(async (error: unknown) => {
    if (opset !== undefined || !(error instanceof UsageError)) throw error;
    const upgraded = await importAt(model, ADVISED_OPSET, importer).catch(() => Promise.reject(error));
    notify(`The importer rejects the model at its own opset, so it is converted to ${ADVISED_OPSET}.`);
    return upgraded;
  });
  const own = Number(/opset_version = (\d+)/.exec((await readHead(asGiven, HEAD_BYTES)).toString())?.[1]);
  if (opset !== undefined || !(own < ADVISED_OPSET)) return { path: asGiven, asGiven };
  notify(
    `Upgrading it from opset ${own} to ${ADVISED_OPSET}, as IREE advises. To keep it, give --opset ${own}.`,
  );
  try {
    return { path: await importAt(model, ADVISED_OPSET, importer), asGiven };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    notify(`It cannot be upgraded, so it stays at opset ${own}.`);
    return { path: asGiven, asGiven };
  }
}

async function importAt(model: string, opset: number | undefined, importer: Importer): Promise<string> {
  const { scope } = importer.lookup;
  const output = join(await scope.scratch.folder(), `${basename(model).replace(/\.\w+$/, "")}.mlir`);
  const args = ["-B", pythonFile("import_onnx.py"), model, output, ...(opset ? [`${opset}`] : [])];
  const result = await runHelper(scope, await importerPython(importer), args);
  if (result.exitCode === 0) return output;
  const lines = result.output.trim().split("\n");
  const reason = lines.findLast((line) => !line.trimStart().startsWith("note:"));
  throw new UsageError(
    `iree-import-onnx cannot import ${model}${opset ? ` at opset ${opset}` : ""}: ${reason}\nOnly failures after the import can be reduced.`,
  );
}

/**
 * Returns the Python of the compiler's own environment if that has `onnx`. Otherwise a cached environment is used, with
 * `onnx` and the compiler's release of IREE.
 */
async function importerPython({ compiler, release: own, lookup }: Importer): Promise<string> {
  const beside = pythonBeside(compiler);
  if (beside && (await hasModules(beside, MODULES, lookup.scope))) return beside;
  const release = isRelease(own) ? own : DEFAULT_RELEASE;
  const announce = (): string[] => {
    lookup.notify(`Installing the ONNX importer of IREE ${release}. This happens once.`);
    return [`${packageOf(release, "compiler")}==${release}`, "onnx"];
  };
  return cachedVenv(`onnx-${release}`, announce, lookup);
}
