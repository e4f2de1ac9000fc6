import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { EnvironmentError, messageOf } from "./errors.ts";
import { isExecutable } from "./files.ts";
import { Excerpt, LineSplitter } from "./lines.ts";
import { LimitMonitor, type Measurement, type ProcessLimits } from "./watch.ts";

export interface ProcessOptions extends ProcessLimits {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  readonly onLine?: (line: string) => void;
}

export interface ProcessResult extends Measurement {
  readonly exitCode?: number;
  readonly signal?: string;
  /** The start and the end of stderr and stdout. */
  readonly output: string;
}

/**
 * The program leads a process group, so that one signal ends all that it started. A watcher in the group holds a
 * pipe to us and sends that signal when the pipe closes, which happens even if we die by SIGKILL.
 */
const WRAPPER = 'ulimit -c 0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';
/** How long a process that has left the group may hold the output open. */
const DRAIN_MS = 2000;

/** Rejects only when `signal` aborts or the program is not there. `program` is a path. */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<ProcessResult> {
  const { signal } = options;
  signal?.throwIfAborted();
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

  const kill = (): void => killGroup(pid);
  const monitor = new LimitMonitor(pid, options, kill);
  let drain: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    monitor.stop();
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
  const result = { exitCode, signal: child.signalCode ?? signalBehind(exitCode) };
  const { exceeded, ...usage } = monitor.measurement;
  // While we were busy, it may have ended in time and only been noticed late.
  const endedInTime = exceeded === "time" && child.signalCode !== "SIGKILL";
  return { ...result, ...usage, exceeded: endedInTime ? undefined : exceeded, output: excerpt.text };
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
