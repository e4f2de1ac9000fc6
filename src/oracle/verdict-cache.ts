/**
 * People edit a model and try again, and a nightly job meets the same ops every night. The verdict cache therefore keeps
 * the outcomes of compiles from one run to the next. Such an outcome only guides a search, and is never reported.
 */
import { createCipheriv, createDecipheriv } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { fileStamp, isNativeProgram, writeAtomically } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { cacheFolder } from "../toolchains/cache.ts";
import { keyOfPipeline, type Pipeline, type Stage } from "../toolchains/pipeline.ts";
import { stampsOf } from "../toolchains/tools.ts";
import type { Failure } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import { isReusableWith, type Limits, type Outcome } from "./outcome.ts";
import type { Source } from "./source.ts";

/** The folder's name has the version of its format. */
const FOLDER = "verdicts-1";
/** The two limits keep the cache under 80 MB. */
const MAX_ENTRIES = 20_000;
const MAX_ENTRY_BYTES = 4096;
/** Matches the inherited variables that can change what a compiler does. */
const TOOL_VARIABLE = /^(IREE|LLVM|MLIR(?!_SHRINK)|LD|DYLD|[A-Z]+SAN)_/;

/**
 * An error can quote the model, so each entry is encrypted with a secret that is derived from its program. Without that
 * program, the cache tells nothing about a model.
 */
interface Entry {
  readonly path: string;
  readonly secret: string;
}

interface Compile {
  readonly pipeline: Pipeline;
  readonly source: Source;
}

const CIPHER = "aes-256-cbc";
/** Each secret encrypts only one text, so the initialization vector need not vary. */
const VECTOR = Buffer.alloc(16);

export class VerdictCache {
  /** The field turns false once a search that relied on the cache has ended at a program that does not fail. */
  isTrusted = true;
  private readonly recalled = new Set<string>();
  private hasGrown = false;

  constructor(private readonly folder = join(cacheFolder(), FOLDER)) {}

  /** Returns the stored outcome of a compile if there is one that holds under these limits, and otherwise runs it. */
  async recall(compile: Compile, limits: Limits, run: () => Promise<Outcome>): Promise<Outcome> {
    const entry = this.isTrusted && this.entryFor(compile);
    if (!entry) return run();
    // An entry that is missing or damaged, or that cannot be written, only costs a compile.
    const stored = await read(entry).catch(() => undefined);
    if (stored && isReusableWith(stored, limits)) {
      this.recalled.add(entry.path);
      return { ...stored, isRecalled: true };
    }
    const outcome = await run();
    if (outcome.failures.every(isRepeatable)) await this.write(entry, outcome).catch(() => undefined);
    return outcome;
  }

  /** Removes the entries that this run has relied on, and recalls no more. */
  async distrust(): Promise<void> {
    this.isTrusted = false;
    await Promise.all([...this.recalled].map((path) => rm(path, { force: true }).catch(() => undefined)));
  }

  /** Removes the least recently used entries if there are too many. */
  async prune(maxEntries = MAX_ENTRIES): Promise<void> {
    const names = this.hasGrown ? await readdir(this.folder) : [];
    if (names.length <= maxEntries) return;
    const entries = await Promise.all(
      names
        .map((name) => join(this.folder, name))
        .map(async (path) => ({ path, used: (await stat(path)).mtimeMs })),
    );
    // A quarter is freed at once, so that most runs need not look at the entries' times.
    const old = entries.sort((a, b) => b.used - a.used).slice(0.75 * maxEntries);
    await Promise.all(old.map(({ path }) => rm(path, { force: true })));
  }

  /** Only a native compiler's outcome is known to depend on nothing but its build. A script may read anything. */
  private entryFor({ pipeline, source }: Compile): Entry | undefined {
    const isPlain = ({ tool, toolchain }: Stage): boolean =>
      !toolchain.executes && !toolchain.isTestScript && isNativeProgram(tool.path);
    if (!source.keyWithoutWeights || !pipeline.every(isPlain)) return undefined;
    const facts = [
      source.keyWithoutWeights(),
      ...keyOfPipeline(pipeline),
      ...pipeline.flatMap(({ tool, flags }) => [
        ...stampsOf(tool),
        ...flags.map(({ value = "" }) => fileStamp(value)),
      ]),
      ...Object.entries(process.env)
        .flatMap(([name, value]) => (TOOL_VARIABLE.test(name) ? `${name}=${value}` : []))
        .sort(),
    ];
    return { path: join(this.folder, hashOf("name", ...facts)), secret: hashOf("secret", ...facts) };
  }

  private async write({ path, secret }: Entry, outcome: Outcome): Promise<void> {
    const failures = outcome.failures.map((failure) => ({ ...failure, details: failure.message }));
    const cipher = createCipheriv(CIPHER, secret, VECTOR);
    const bytes = Buffer.concat([
      cipher.update(JSON.stringify({ ...outcome, failures, output: "" })),
      cipher.final(),
    ]);
    if (bytes.length > MAX_ENTRY_BYTES) return;
    await mkdir(this.folder, { recursive: true });
    await writeAtomically(path, bytes);
    this.hasGrown = true;
  }
}

async function read({ path, secret }: Entry): Promise<Outcome> {
  const decipher = createDecipheriv(CIPHER, secret, VECTOR);
  const text = Buffer.concat([decipher.update(await readFile(path)), decipher.final()]).toString();
  await utimes(path, new Date(), new Date());
  return JSON.parse(text) as Outcome;
}

/** Meeting a limit depends on the machine's state, and a fault in memory on chance. */
const isRepeatable = (failure: Failure): boolean =>
  !rulesOf(failure).limit && !rulesOf(failure).isMemoryFault?.(failure);
