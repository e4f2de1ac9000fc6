import { basename, join } from "node:path";
import { UsageError } from "../system/errors.ts";
import { isExecutable, readHead } from "../system/files.ts";
import { runProcess, type ProcessResult } from "../system/process.ts";
import { Scratch } from "../system/scratch.ts";
import { assertSucceeded, cached, DEFAULT_RELEASE, makeVenv, packageOf } from "../toolchains/iree/install.ts";
import { isRelease, type Tool, type ToolLookup } from "../toolchains/tools.ts";

/** IREE's guide advises this opset, because its importer lacks many older forms of ops. */
const ADVISED_OPSET = 17;
const HEAD_BYTES = 1 << 20;
const CONVERT =
  "import onnx, sys; onnx.save(onnx.version_converter.convert_version(onnx.load(sys.argv[1]), int(sys.argv[2])), sys.argv[3])";

export interface Importer {
  readonly compiler: Tool;
  readonly release: string;
  readonly lookup: ToolLookup;
  readonly scratch: Scratch;
}

/** Returns the MLIR file to reduce, and the one that identifies the job: an upgrade that was not asked for changes only the first. */
export async function importOnnx(
  model: string,
  opset: number | undefined,
  importer: Importer,
): Promise<{ path: string; asGiven: string }> {
  const { notify } = importer.lookup;
  notify("Importing the ONNX model");
  const asGiven = await importAt(model, opset, importer);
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
  const output = join(await importer.scratch.folder(), `${basename(model).replace(/\.\w+$/, "")}.mlir`);
  const converting = opset === undefined ? [] : ["--opset-version", `${opset}`];
  let result = await runImporter([model, ...converting, "-o", output], importer);
  // Releases before 3.0 have no such flag.
  if (result.output.includes("unrecognized arguments: --opset-version")) {
    const converted = `${output}.onnx`;
    result = await runPython(["-c", CONVERT, model, `${opset}`, converted], importer);
    if (result.exitCode === 0) result = await runImporter([converted, "-o", output], importer);
  }
  if (result.exitCode === 0) return output;
  const reason = result.output.trim().split("\n").at(-1);
  throw new UsageError(
    `iree-import-onnx cannot import ${model}${opset ? ` at opset ${opset}` : ""}: ${reason}\nOnly failures after the import can be reduced.`,
  );
}

/** The compiler's own `iree-import-onnx` if that works, and else one of its release. */
async function runImporter(args: string[], importer: Importer): Promise<ProcessResult> {
  const own = importer.compiler.folders.map((folder) => join(folder, "iree-import-onnx")).find(isExecutable);
  const result =
    own === undefined ? undefined : await runProcess(own, args, { signal: importer.lookup.signal });
  return result && !/ModuleNotFoundError|requires that the `onnx`/.test(result.output)
    ? result
    : runPython(["-m", "iree.compiler.tools.import_onnx", ...args], importer);
}

async function runPython(args: string[], { release, lookup }: Importer): Promise<ProcessResult> {
  const venv = await importerVenv(isRelease(release) ? release : DEFAULT_RELEASE, lookup);
  // The environment was built in another folder and then moved, which breaks its launchers but not its Python.
  return runProcess(join(venv, "bin/python"), args, { signal: lookup.signal });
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
