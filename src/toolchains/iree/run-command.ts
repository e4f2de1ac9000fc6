import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { messageOf, UsageError } from "../../system/errors.ts";
import { isFile } from "../../system/files.ts";
import { flag, parseFlags, valueOf, valuesOf, withoutFlags, type Flag } from "../../system/flags.ts";
import type { Variables } from "../../system/process.ts";
import { splitWords, validateNoShellSyntax } from "../../system/shell.ts";
import { clip, decodeText } from "../../system/text.ts";
import { fitsNpy, readNpy, writeNpy } from "../../tensors/npy.ts";
import { countOf, isFloating, TensorError, UNTYPED, widthOf, type Tensor } from "../../tensors/tensor.ts";
import { inlineText, parseType, parseValues, typeText } from "../../tensors/text.ts";
import type { Tolerance } from "../../tensors/tolerance.ts";
import { takeVariables } from "../command.ts";
import { BENCHMARK, isBenchmarkFlag } from "./benchmark.ts";

/** A parsed `iree-run-module` command. */
export interface RunCommand {
  readonly program: string;
  /** The user gave a line of the benchmark, and `program` is the runner beside it. */
  readonly isBenchmark: boolean;
  readonly env: Variables;
  /** The flags that are not about the function, its inputs or its outputs, such as `--device`. */
  readonly flags: readonly Flag[];
  readonly function?: string;
  readonly inputs: readonly Tensor[];
  /** How the runner would compare the results with `expected`. */
  readonly tolerance: Tolerance;
  readonly expected: readonly (Tensor | undefined)[];
}

const MAX_FLAGFILE_DEPTH = 16;
const THRESHOLDS = { f16: 1e-3, bf16: 1e-2, f32: 1e-4, f64: 1e-4 };
/**
 * Matches the inputs that are passed on without being parsed: null, storage for a result, types narrower than a byte,
 * and 8-bit floats that are written as numbers.
 */
const OPAQUE_INPUT = /^\((null|ignored)\)$|^&|^x?(\d+x)*(([su]?i[2-7]|f[46]E\w+)\b|f8E\w+=[^@+])/;

export function parseRunCommand(line: string, option: string, cwd: string): RunCommand {
  const words = splitWords(line, option);
  validateNoShellSyntax(words, `${option} command`);
  const env = takeVariables(words);
  const program = words[0]?.startsWith("-") ? "iree-run-module" : (words.shift() ?? "iree-run-module");
  const flags = expandFlagfiles(parseFlags(words), cwd, cwd, 0);
  // The last `--module` is the compiled program. Any modules before it are its dependencies.
  const compiled = flags.findLast(({ name }) => name === "module");
  const isSetting = (each: Flag): boolean =>
    each !== compiled &&
    !isBenchmarkFlag(each) &&
    !/^(expected_.*|output_max_element_count|)$/.test(each.name);
  const tensorsOf = (name: string): (Tensor | undefined)[] => readTensors(name, valuesOf(flags, name), cwd);
  const isBenchmark = basename(program) === BENCHMARK;
  return {
    program: isBenchmark ? program.replace(/[^/]+$/, "iree-run-module") : program,
    isBenchmark,
    env,
    flags: withoutFlags(flags.filter(isSetting), "function", "input", "output"),
    function: valueOf(flags, "function"),
    inputs: tensorsOf("input").filter((tensor) => tensor !== undefined),
    tolerance: toleranceIn(flags),
    expected: tensorsOf("expected_output"),
  };
}

function toleranceIn(flags: readonly Flag[]): Tolerance {
  const mode = valueOf(flags, "equality_mode");
  const allowed = (name: string): number | undefined => {
    const value = mode === "exact" ? "0" : valueOf(flags, name);
    return value === undefined ? undefined : Number(value);
  };
  const thresholds = Object.entries(THRESHOLDS).map(
    ([type, usual]) => [type, allowed(`expected_${type}_threshold`) ?? usual] as const,
  );
  return {
    rtol: allowed("expected_rtol"),
    thresholds: Object.fromEntries(thresholds),
    ...(mode === "relative" && { areThresholdsRelative: true }),
  };
}

/**
 * Replaces each `--flagfile` with the flags in it. A file that those flags name is looked for first in the working
 * folder, as the runtime does, and then beside the flag file.
 */
function expandFlagfiles(flags: readonly Flag[], cwd: string, flagfileFolder: string, depth: number): Flag[] {
  return flags.flatMap((each) => {
    if (each.name !== "flagfile") {
      const [, head, file = ""] = /^(.*[@+])([^@+]+)$/.exec(each.value ?? "") ?? [];
      return head && !isFile(resolve(cwd, file)) && isFile(resolve(flagfileFolder, file))
        ? [flag(each.name, head + resolve(flagfileFolder, file))]
        : [each];
    }
    const path = resolve(cwd, each.value ?? "");
    if (!isFile(path)) throw new UsageError(`The flag file ${each.value} does not exist. Check its path.`);
    if (depth > MAX_FLAGFILE_DEPTH) throw new UsageError(`The flag file ${each.value} includes itself.`);
    return expandFlagfiles(parseFlags(readFlagfile(path)), cwd, dirname(path), depth + 1);
  });
}

/** Reads a flag file, which has one flag per line, and removes the quotes around each value. */
export const readFlagfile = (path: string): string[] =>
  decodeText(readFileSync(path))
    .split("\n")
    .map((text) => text.trim().replace(/^([^=]*=)(["'])(.*)\2$/, "$1$3"))
    .filter((text) => text.startsWith("-"));

function readTensors(name: string, values: readonly string[], cwd: string): (Tensor | undefined)[] {
  const arrays = new Map<string, Tensor[]>();
  const offsets = new Map<string, number>();
  const read = (file: string): Buffer => {
    if (!isFile(resolve(cwd, file))) throw new TensorError("the file does not exist");
    return readFileSync(resolve(cwd, file));
  };

  // Before a file's name, `@` reads from the start, `+` reads the next array, and `*` reads all remaining arrays.
  function tensorsIn(value: string): (Tensor | undefined)[] {
    if (name === "input" && OPAQUE_INPUT.test(value)) {
      const [, verbatim = value, file] = /^([^=]*=@)(.*)$/s.exec(value) ?? [];
      return [
        { shape: [], element: UNTYPED, data: file === undefined ? Buffer.alloc(0) : read(file), verbatim },
      ];
    }
    if (value === "(ignored)" || value === "(null)") return [undefined];
    // Some suites store results as bare bytes, which take their type from the result that they are compared with.
    if (name === "expected_output" && /^@.*\.bin$/.test(value))
      return [{ shape: [], element: UNTYPED, data: read(value.slice(1)) }];
    if (/^[@+*]/.test(value) && Number.isNaN(Number(value))) {
      const file = value.slice(1);
      const left = (value[0] === "@" ? undefined : arrays.get(file)) ?? readNpy(read(file));
      arrays.set(file, left);
      if (left.length === 0) throw new TensorError("the file has no more arrays");
      return left.splice(0, value[0] === "*" ? left.length : 1);
    }
    const [, typePart = "", content] = /^([^=]*)(?:=(.*))?$/s.exec(value) ?? [];
    if (content === undefined && /^[-+.\d]+(e[-+]?\d+)?$|^-?(nan|inf)$/i.test(value)) {
      return [
        {
          ...parseValues({ shape: [], element: /^[-+]?\d+$/.test(value) ? "i64" : "f64" }, value),
          isScalar: true,
        },
      ];
    }
    const type = parseType(typePart);
    if (!content || !/^(@|\+\D)/.test(content)) return [parseValues(type, content ?? "")];
    const file = content.slice(1);
    const start = content[0] === "@" ? 0 : (offsets.get(file) ?? 0);
    const end = start + countOf(type.shape) * (widthOf(type.element) ?? 1);
    const data = read(file).subarray(start, end);
    if (data.length < end - start)
      throw new TensorError(`the file has ${data.length} bytes, and ${typePart} takes ${end - start}`);
    offsets.set(file, end);
    return [{ ...type, data }];
  }

  return values.flatMap((value) => {
    try {
      return tensorsIn(value.replace(/^(["'])(.*)\1$/s, "$2"));
    } catch (error) {
      throw error instanceof TensorError
        ? new UsageError(`Cannot read --${name}=${clip(value, 80)}: ${messageOf(error)}.`)
        : error;
    }
  });
}

/** Tensors as the values of flags, and the files that those name. */
export interface TensorFlags {
  readonly values: readonly string[];
  readonly files: ReadonlyMap<string, Buffer>;
}

export function tensorFlags(
  tensors: readonly (Tensor | undefined)[],
  stem: "input" | "expected",
  folder = "",
): TensorFlags {
  const files = new Map<string, Buffer>();
  const values = tensors.map((tensor, i) => {
    if (!tensor) return "(ignored)";
    const { verbatim } = tensor;
    if (verbatim?.endsWith("@") === false) return verbatim;
    const inline = stem === "input" || tensor.isScalar ? inlineText(tensor) : undefined;
    if (inline !== undefined) return inline;
    // Expected integers go in a raw file. The runner would read a .npy of integers as signed, and then find them
    // unequal to a signless result.
    const isNpy = fitsNpy(tensor.element) && (stem === "input" || isFloating(tensor.element));
    const file = `${folder}${stem}-${i}.${isNpy ? "npy" : "bin"}`;
    files.set(file, isNpy ? writeNpy(tensor) : tensor.data);
    return (verbatim ?? (isNpy ? "@" : `${typeText(tensor)}=@`)) + file;
  });
  return { values, files };
}

/** Maps each element type that the compiler replaces in a function's signature to its replacement. */
export function narrowedTypes(flags: readonly Flag[]): Map<string, string> {
  const narrowed = new Map([["f64", "f32"]]);
  for (const { name, value } of flags) {
    const [, from, to] = /^iree-(?:input|opt)-(?:de|pro)mote-(\w+)-to-(\w+)$/.exec(name) ?? [];
    if (from && to && /^(false|0)$/.test(value ?? "")) narrowed.delete(from);
    else if (from && to) narrowed.set(from, to);
  }
  return narrowed;
}

/**
 * Returns a function that lists the narrower types in which the compiler may compute a float type under these flags.
 */
export function computedTypes(flags: readonly Flag[]): (element: string) => string[] {
  const narrowed = narrowedTypes(flags);
  const demotesProducts = flags.some(
    ({ name, value = "" }) => name.includes("demote-contraction-inputs") && !/^(none|false|0)$/.test(value),
  );
  return (element) => {
    const once = narrowed.get(element) ?? element;
    return [once, narrowed.get(once) ?? once, ...(demotesProducts ? ["bf16"] : [])];
  };
}
