import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { EnvironmentError, messageOf } from "./errors.ts";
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
  /** If it ran out of time, only the seconds that counted: they are how long it is known to last. */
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
  const { signal, seconds = Infinity, maxBytes = Infinity } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const child = await startGroup(program, args, options);
  const pid = child.pid as number;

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
  let stoppedAt: number | undefined;
  let peakBytes = 0;
  let waited = 0;
  const kill = (): void => killGroup(pid);
  const watch = setInterval(() => {
    const usage = usageOf(pid);
    peakBytes = Math.max(peakBytes, usage.residentBytes);
    waited = Math.max(waited, usage.waitedSeconds);
    if (peakBytes > maxBytes) exceeded ??= "memory";
    const counted = elapsed() - waited;
    if (!exceeded && counted > seconds) [exceeded, stoppedAt] = ["time", counted];
    if (exceeded) kill();
  }, WATCH_MS);
  let drain: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    clearInterval(watch);
    kill();
    drain = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MS);
  });
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();
  await once(child, "close");
  clearTimeout(drain);
  signal?.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  for (const splitter of splitters) splitter.end();

  const exitCode = child.exitCode ?? undefined;
  if ((exitCode === 126 || exitCode === 127) && !isExecutable(program)) {
    throw new EnvironmentError(
      `${program} is gone or can no longer be run. Put it back and run the same command again.`,
    );
  }
  const ending = { exitCode, signal: child.signalCode ?? signalBehind(exitCode) };
  return { ...ending, exceeded, output: excerpt.text, seconds: stoppedAt ?? elapsed(), peakBytes };
}

async function startGroup(
  program: string,
  args: readonly string[],
  { cwd, env }: ProcessOptions,
): Promise<ChildProcessByStdio<null, Readable, Readable>> {
  try {
    const child = spawn("/bin/sh", ["-c", WRAPPER, "sh", program, ...args], {
      cwd,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      detached: true,
    });
    await once(child, "spawn");
    return child as ChildProcessByStdio<null, Readable, Readable>;
  } catch (error) {
    throw new EnvironmentError(`Cannot start ${program}: ${messageOf(error)}`);
  }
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
