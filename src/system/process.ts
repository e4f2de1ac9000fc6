import { execa } from "execa";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import { EnvironmentError } from "./errors.ts";
import { isExecutable } from "./files.ts";
import { LimitMonitor, type Measurement, type ProcessLimits } from "./limit-monitor.ts";
import { Excerpt, LineSplitter } from "./lines.ts";

/** Changes to the environment that a process inherits. A variable whose value is undefined is unset. */
export type Variables = Readonly<Record<string, string | undefined>>;

export interface ProcessOptions extends ProcessLimits {
  readonly cwd?: string;
  readonly env?: Variables;
  readonly signal?: AbortSignal;
  readonly onLine?: (line: string) => void;
  readonly onStart?: (pid: number) => void;
  /** `stdin` is a file to read standard input from, and `stdout` is a file that receives a copy of standard output. */
  readonly stdin?: string;
  readonly stdout?: string;
  /** If true, the process runs at the lowest priority, and gets only the CPU time that nothing else wants. */
  readonly isLowPriority?: boolean;
}

export interface ProcessResult extends Measurement {
  readonly exitCode?: number;
  readonly signal?: string;
  /** The start and the end of stderr and stdout. */
  readonly output: string;
}

/**
 * The shell script that starts every program. execa kills only its direct child, so the program is made the leader of a
 * process group, which one signal kills as a whole. A watcher in that group holds a pipe to this process and sends the
 * signal when the pipe closes, which happens even if this process gets SIGKILL. The script also asks the kernel to kill
 * the program before any of the user's other programs if memory runs out.
 */
const WRAPPER =
  'ulimit -c 0; echo 1000 2>/dev/null >/proc/self/oom_score_adj; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';
/**
 * Lowers the priority of the program's session as well as its own. Linux may divide CPU time among sessions before it
 * considers `nice`, and each program runs in a session of its own.
 */
const LOWER_PRIORITY = 'echo 19 2>/dev/null >/proc/self/autogroup; set -- nice -n 19 "$@"; ';
/** How long to wait, after a program exits, for a descendant that has left its process group to close the output. */
const DRAIN_MS = 2000;

/**
 * Runs the program at the path `program`. A program that fails gives a normal result: the promise rejects only if
 * `signal` aborts or the program cannot be started.
 */
export async function runProcess(
  program: string,
  args: readonly string[],
  { cwd, env, signal, onLine, onStart, stdin, stdout, isLowPriority, ...limits }: ProcessOptions = {},
): Promise<ProcessResult> {
  signal?.throwIfAborted();
  const script = isLowPriority ? LOWER_PRIORITY + WRAPPER : WRAPPER;
  const child = execa("/bin/sh", ["-c", script, "sh", program, ...args], {
    cwd,
    env,
    stdio: [
      stdin === undefined ? "ignore" : { file: stdin },
      stdout === undefined ? "pipe" : ["pipe", { file: stdout }],
      "pipe",
      "pipe",
    ],
    detached: true,
    // Do not buffer the output, because a compiler can print gigabytes.
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined)
    throw new EnvironmentError(`Cannot start ${program}: ${(await child).originalMessage}`);

  onStart?.(pid);
  const excerpt = new Excerpt();
  const splitters = [child.stderr, child.stdout].map((stream) => {
    const splitter = new LineSplitter((line) => {
      excerpt.add(line);
      onLine?.(line);
    });
    stream.on("data", (chunk: Buffer) => splitter.write(chunk));
    return splitter;
  });

  const kill = (): void => killGroup(pid);
  const monitor = new LimitMonitor(pid, limits, kill);
  let drain: NodeJS.Timeout | undefined;
  child.once("exit", () => {
    monitor.stop();
    kill();
    drain = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), DRAIN_MS);
  });
  signal?.addEventListener("abort", kill);
  const { exitCode, signal: killedBy } = await child;
  clearTimeout(drain);
  signal?.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  for (const splitter of splitters) splitter.end();

  if ((exitCode === 126 || exitCode === 127) && !isExecutable(program)) {
    throw new EnvironmentError(
      `${program} is gone or can no longer be run. Put it back and run the same command again.`,
    );
  }
  const { exceeded, ...usage } = monitor.measurement;
  // If the event loop was blocked, the process may have exited within its time limit and only been noticed late.
  const endedInTime = exceeded === "time" && killedBy !== "SIGKILL";
  return {
    ...usage,
    exitCode,
    signal: killedBy ?? signalOfExitCode(exitCode),
    exceeded: endedInTime ? undefined : exceeded,
    output: excerpt.text,
  };
}

export const wasKilledFromOutside = ({
  signal,
  exceeded,
}: Pick<ProcessResult, "signal" | "exceeded">): boolean =>
  !exceeded && (signal === "SIGKILL" || signal === "SIGTERM");

/** A process that answers each line of input with one line of output. */
export interface Server {
  readonly pid: number;
  /** Sends `request`, if given, and returns the next line of output. Returns undefined if the process has ended. */
  exchange(request?: string): Promise<string | undefined>;
  /** Returns the start and the end of the process's stderr. */
  log(): string;
  /** Resolves to the signal that ended the process, if one did. */
  readonly ended: Promise<string | undefined>;
  stop(): void;
}

export function startServer(
  program: string,
  args: readonly string[],
  { cwd, env }: Pick<ProcessOptions, "cwd" | "env">,
): Server {
  const child = execa("/bin/sh", ["-c", WRAPPER, "sh", program, ...args], {
    cwd,
    env,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) throw new EnvironmentError(`Cannot start ${program}.`);
  child.once("exit", () => killGroup(pid));
  const excerpt = new Excerpt();
  const splitter = new LineSplitter((line) => excerpt.add(line));
  child.stderr.on("data", (chunk: Buffer) => splitter.write(chunk));
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    pid,
    async exchange(request) {
      if (request !== undefined) child.stdin.write(`${request}\n`);
      const reply = await replies.next().catch(() => undefined);
      if (reply?.done === false) return reply.value;
      return void (await child);
    },
    log: () => excerpt.text,
    ended: child.then(({ signal, exitCode }) => signal ?? signalOfExitCode(exitCode)),
    stop: () => void (child.exitCode === null && child.signalCode === null && killGroup(pid)),
  };
}

const killGroup = (pid: number): void => killProcess(-pid);

export function killProcess(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // The kill fails if the process has already ended, which is harmless.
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

/**
 * Wrappers report that signal n killed their child through their exit status: shells exit with 128 + n, and Python
 * launchers with 256 - n.
 */
export const exitCodesFor = (signal: string): number[] =>
  Object.entries(constants.signals).flatMap(([name, number]) =>
    name === signal ? [128 + number, 256 - number] : [],
  );

const signalOfExitCode = (exitCode = 0): string | undefined =>
  FATAL_SIGNALS.find((name) => exitCodesFor(name).includes(exitCode));
