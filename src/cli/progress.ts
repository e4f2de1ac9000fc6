import type { ShrinkEvent } from "../events.ts";
import { clip, plural } from "../system/text.ts";

export type Verbosity = "quiet" | "normal" | "verbose";

type Progress = Extract<ShrinkEvent, { type: "progress" }>;

export interface Display {
  show(event: ShrinkEvent): void;
  close(): void;
}

const REDRAW_MS = 100;

/**
 * Opens the progress display on stderr. On a terminal the display is redrawn in place. Otherwise a line is printed each
 * time the op count changes.
 */
export async function openDisplay(verbosity: Verbosity): Promise<Display> {
  const started = performance.now();
  const clock = (): string => `${((performance.now() - started) / 1000).toFixed(1)} s`;
  const describe = ({ dir, pass, ops, calls }: Progress): string =>
    `${dir}: ${plural(ops, "op")} (${pass}; ${plural(calls, "call")}, ${clock()})`;
  const latest = new Map<string, Progress>();
  const compiling = new Set<string>();

  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && verbosity !== "quiet";
  const live = isLive
    ? (await import("log-update")).createLogUpdate(process.stderr, { showCursor: true })
    : undefined;
  const redraw = (): void => {
    const lines = [
      ...[...compiling].map((target) => `${target}: first run, ${clock()}`),
      ...[...latest.values()].map(describe),
    ];
    if (lines.length > 0) live?.(lines.join("\n"));
  };
  const timer = live && setInterval(redraw, REDRAW_MS);
  const say = (line: string): void => {
    live?.clear();
    process.stderr.write(`${line}\n`);
  };

  function show(event: ShrinkEvent): void {
    if (event.type === "warning") return say(`warning: ${event.message}`);
    if (verbosity === "quiet") return;
    if (event.type === "notice" || (event.type === "detail" && verbosity === "verbose")) say(event.message);
    if (event.type === "observing") {
      for (const target of event.targets) compiling.add(target);
      if (!live) say(`Trying the input: ${event.targets.join(", ")}`);
    }
    if (event.type === "observed") {
      compiling.delete(event.target);
      const verdict = event.failures.length > 0 ? "fails" : event.isUndecided ? "runs" : "passes";
      say(
        [
          `${event.target}: ${verdict} in ${event.seconds.toFixed(1)} s`,
          ...event.failures.map((message) => `  ${clip(message, 200)}`),
        ].join("\n"),
      );
    }
    if (event.type === "progress") {
      if (!live && latest.get(event.dir)?.ops !== event.ops) say(describe(event));
      latest.set(event.dir, event);
    }
  }

  function close(): void {
    clearInterval(timer);
    live?.clear();
  }
  return { show, close };
}

/** Returns a function that prints a message on stderr, for commands that report their progress as plain lines. */
export const notifier =
  (quiet?: boolean) =>
  (message: string): void =>
    void (quiet || process.stderr.write(`${message}\n`));
