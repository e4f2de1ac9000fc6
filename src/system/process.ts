import { constants } from "node:os";
import { execa } from "execa";
import { EnvironmentError } from "./errors.ts";
import { isExecutable } from "./files.ts";
import { Excerpt, LineSplitter } from "./lines.ts";
import { usageOf } from "./usage.ts";

export interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Time that the process spends waiting for a core does not count, so a busy machine makes no hangs. */
  readonly seconds?: number;
  readonly maxBytes?: number;
  readonly signal?: AbortSignal;
  readonly onLine?: (line: string) => void;
}

export interface Ending {
  readonly exitCode?: number;
  readonly signal?: string;
  /** The limit for which it was stopped. */
  readonly exceeded?: "time" | "memory";
  /** The start and the end of stderr and stdout. */
  readonly output: string;
  readonly seconds: number;
  readonly peakBytes: number;
}

/**
 * The program leads a process group, so that one signal ends all that it started. A watcher in the group holds a
 * pipe to us and sends that signal when the pipe closes, which happens even if we die by SIGKILL.
 */
const WRAPPER = 'ulimit -c 0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const WATCH_MS = 100;
/** How long a process that has left the group may hold the output open. */
const DRAIN_MS = 2000;

/** Rejects only when `signal` aborts or the program is not there. `program` is a path. */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<Ending> {
  const { cwd, env, signal, seconds = Infinity, maxBytes = Infinity } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const stdio = ["ignore", "pipe", "pipe", "pipe"] as const;
  const child = execa("/bin/sh", ["-c", WRAPPER, "sh", program, ...args], {
    cwd,
    env,
    stdio,
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined)
    throw new EnvironmentError(`Cannot start ${program}: ${(await child).originalMessage}`);

  const excerpt = new Excerpt();
  const splitters = [child.stderr, child.stdout].map((stream) => {
    const splitter = new LineSplitter((line) => {
      excerpt.add(line);
      options.onLine?.(line);
    });
    stream.on("data", (chunk: Buffer) => splitter.write(chunk));
    return splitter;
  });

  let exceeded: Ending["exceeded"];
  let peakBytes = 0;
  let waited = 0;
  const kill = (): void => killGroup(pid);
  const watch = setInterval(() => {
    const usage = usageOf(pid);
    peakBytes = Math.max(peakBytes, usage.residentBytes);
    waited = Math.max(waited, usage.waitedSeconds);
    if (peakBytes > maxBytes) exceeded ??= "memory";
    if (elapsed() - waited > seconds) exceeded ??= "time";
    if (exceeded) kill();
  }, WATCH_MS);
  let drain: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    clearInterval(watch);
    kill();
    drain = setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), DRAIN_MS);
  });
  signal?.addEventListener("abort", kill);
  const result = await child;
  clearTimeout(drain);
  signal?.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  for (const splitter of splitters) splitter.end();

  if ((result.exitCode === 126 || result.exitCode === 127) && !isExecutable(program)) {
    throw new EnvironmentError(
      `${program} is gone or can no longer be run. Put it back and run the same command again.`,
    );
  }
  const ending = { exitCode: result.exitCode, signal: result.signal ?? signalBehind(result.exitCode) };
  return { ...ending, exceeded, output: excerpt.text, seconds: elapsed(), peakBytes };
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group has ended already.
  }
}

const FATAL_SIGNALS = [
  "SIGILL",
  "SIGTRAP",
  "SIGABRT",
  "SIGBUS",
  "SIGFPE",
  "SIGKILL",
  "SIGSEGV",
  "SIGTERM",
] as const;

/** Wrappers pass on their child's death as a status: shells as 128 + n, Python launchers as 256 - n. */
function signalBehind(exitCode: number | undefined): string | undefined {
  return FATAL_SIGNALS.find(
    (name) => exitCode === 128 + constants.signals[name] || exitCode === 256 - constants.signals[name],
  );
}
