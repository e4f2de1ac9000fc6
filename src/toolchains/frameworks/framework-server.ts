import { EnvironmentError } from "../../system/errors.ts";
import { helperLimits, whyStopped } from "../../system/helper.ts";
import { LimitMonitor } from "../../system/limit-monitor.ts";
import { startServer, wasKilledFromOutside, type Server } from "../../system/process.ts";
import { pythonFile } from "../../system/python.ts";
import type { Scope } from "../../system/scope.ts";
import { quoted } from "../../system/text.ts";
import type { Framework } from "./frameworks.ts";
import { IdleServers, stopped } from "./idle-servers.ts";

export interface RequestLimits {
  readonly seconds?: number;
  /** A request that has no signal is part of the final check, which the budget does not end. */
  readonly signal?: AbortSignal;
}

/** A line from the process, or the reason why the process gave none. */
type Answer =
  | { readonly line: string; readonly trouble?: undefined }
  | { readonly line?: undefined; readonly trouble: string; readonly wasKilled: boolean };

interface Running {
  readonly server: Server;
  readonly greeting: Promise<Answer>;
}

/** Importing a framework takes longer than trying a small job, so the jobs of a batch pass their processes on. */
const idleServers = new IdleServers<Running>();

/** When the budget ends, a request gets this long to finish, so that the final check need not start Python again. */
const GRACE_MS = 500;

/** Keeps the Python process of one framework running within the run's limits, and starts it again when it has ended. */
export class FrameworkServer {
  private running?: Running;
  /** Whether the process has answered every request, so that another job could use it. */
  private isIdle = true;
  private knownVersion?: Promise<string>;

  constructor(
    private readonly framework: Framework,
    private readonly python: string,
    private readonly scope: Scope,
  ) {
    scope.defer(async () => {
      const { running, isIdle } = this;
      if (running && isIdle && scope.batch) idleServers.keep(scope.batch, this.key, running);
      else if (running) await stopped(running.server);
    });
  }

  private get key(): string {
    return `${this.framework.name} ${this.python}`;
  }

  version(): Promise<string> {
    const { python, framework, scope } = this;
    const greet = (): Promise<Answer> => this.start({ signal: scope.deadline }).greeting;
    return (this.knownVersion ??= againIfKilled(greet).then(({ line, trouble }) => {
      if (line !== undefined) return (JSON.parse(line) as { version: string }).version;
      scope.deadline.throwIfAborted();
      throw new EnvironmentError(`${python} cannot import ${framework.title}:\n${quoted(trouble)}`);
    }));
  }

  /**
   * Sends a request and waits for the answer. A cancelled request still runs to its end, because that is quicker than
   * restarting Python.
   */
  async ask(request: string, limits: RequestLimits): Promise<Answer> {
    const answer = await againIfKilled(async () => {
      const { server, greeting } = this.start(limits);
      const greeted = await greeting;
      return greeted.line === undefined ? greeted : this.exchange(server, request, limits);
    });
    this.scope.signal.throwIfAborted();
    return answer;
  }

  private start({ signal }: RequestLimits): Running {
    const { batch } = this.scope;
    this.running ??= batch && idleServers.take(batch, this.key);
    if (this.running) return this.running;
    const folder = (batch ?? this.scope).scratch.root;
    const args = ["-B", pythonFile("frameworks/serve.py"), this.framework.name];
    const server = startServer(this.python, args, { cwd: folder, env: { TMPDIR: folder } });
    return (this.running = { server, greeting: this.exchange(server, undefined, { signal }) });
  }

  private async exchange(
    server: Server,
    request: string | undefined,
    { seconds = Infinity, signal }: RequestLimits,
  ): Promise<Answer> {
    const { scope } = this;
    let stoppedFor: string | undefined;
    const stop = (reason: string): void => {
      stoppedFor ??= reason;
      server.stop();
    };
    const monitor: LimitMonitor = new LimitMonitor(server.pid, { ...helperLimits(scope), seconds }, () => {
      const { exceeded, seconds: taken } = monitor.measurement;
      stop(taken > seconds ? "It ran out of time." : `It ${whyStopped(exceeded, scope)}.`);
    });
    const end = signal ? scope.deadline : scope.signal;
    let timer: NodeJS.Timeout | undefined;
    const onEnd = (): void => {
      timer = setTimeout(stop, scope.signal.aborted ? 0 : GRACE_MS, "The budget ran out.");
    };
    if (end.aborted) onEnd();
    else end.addEventListener("abort", onEnd);

    this.isIdle = false;
    const line = await server.exchange(request);
    this.isIdle = stoppedFor === undefined;
    monitor.stop();
    clearTimeout(timer);
    end.removeEventListener("abort", onEnd);
    if (line !== undefined) return { line };

    this.running = undefined;
    const wasKilled = stoppedFor === undefined && wasKilledFromOutside({ signal: await server.ended });
    const lastLines = server.log().trim().split("\n").slice(-3).join("\n");
    const cause = wasKilled ? "It was killed from outside." : lastLines || "It crashed.";
    return { trouble: stoppedFor ?? cause, wasKilled };
  }
}

async function againIfKilled(attempt: () => Promise<Answer>): Promise<Answer> {
  const answer = await attempt();
  return answer.line === undefined && answer.wasKilled ? attempt() : answer;
}
