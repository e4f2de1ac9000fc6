import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Op, Program } from "../mlir-edit/ir/ir.ts";
import { EnvironmentError } from "../system/errors.ts";
import { startServer, type Server } from "../system/process.ts";
import { pythonFile } from "../system/python.ts";
import { unlessAborted, type Scope } from "../system/scope.ts";
import { quoted } from "../system/text.ts";
import type { Tensor } from "../tensors/tensor.ts";
import type { Framework } from "./frameworks.ts";
import { programData } from "./program-data.ts";

/** A call of one function of a program. */
export interface FrameworkCall {
  readonly program: Program;
  readonly entry: Op;
  readonly inputs: readonly Tensor[];
  readonly areInputsMadeUp?: boolean;
  /** The values of the runner's `--parameters`, with absolute paths. */
  readonly parameters?: readonly string[];
}

export interface RequestLimits {
  readonly seconds?: number;
  readonly signal?: AbortSignal;
}

/** The framework's part of `repro.py`. */
export interface PythonSource {
  /** Imports, and a function `reference(*inputs)` that returns a list of arrays. */
  readonly source: string;
  /** An expression for each input. */
  readonly inputs: readonly string[];
  readonly files: ReadonlyMap<string, Buffer>;
}

export interface Rejection {
  readonly error: string;
}

/** One resident Python with a framework, because importing that can take longer than a compile. */
export class FrameworkProcess {
  private running?: { readonly server: Server; readonly version: Promise<string> };
  private readonly oneAtATime = pLimit(1);

  constructor(
    readonly framework: Framework,
    private readonly python: string,
    private readonly scope: Scope,
  ) {
    scope.defer(async () => void (await this.running?.server.stop()));
  }

  /** Starts the process, unless it is running. */
  version(): Promise<string> {
    return this.start().version;
  }

  /** `elements` are the types that the results are wanted in. */
  evaluate(
    call: FrameworkCall,
    elements: readonly string[],
    limits: RequestLimits,
  ): Promise<{ outputs: Tensor[] } | Rejection> {
    return this.request(
      { action: "evaluate", results: elements },
      call,
      limits,
      async ({ shapes }: { shapes: number[][] }, folder) => {
        const outputs = shapes.map(async (shape, i) => ({
          shape,
          element: elements[i] ?? "",
          data: await readFile(join(folder, `result-${i}`)),
        }));
        return { outputs: await Promise.all(outputs) };
      },
    );
  }

  /** Whether the program is legal. It is false without an error where that cannot be told. */
  check(call: FrameworkCall, limits: RequestLimits): Promise<{ isLegal: boolean } | Rejection> {
    return this.request({ action: "check" }, call, limits, (reply: { isLegal: boolean }) =>
      Promise.resolve(reply),
    );
  }

  export(call: FrameworkCall, limits: RequestLimits): Promise<PythonSource | Rejection> {
    return this.request(
      { action: "export" },
      call,
      limits,
      async (reply: Omit<PythonSource, "files">, folder) => {
        const names = await readdir(join(folder, "files"));
        const files = names.map(async (name) => [name, await readFile(join(folder, "files", name))] as const);
        return { ...reply, files: new Map(await Promise.all(files)) };
      },
    );
  }

  private request<Reply, T>(
    action: object,
    { program, entry, inputs, areInputsMadeUp = false, parameters = [] }: FrameworkCall,
    limits: RequestLimits,
    read: (reply: Reply, folder: string) => Promise<T>,
  ): Promise<T | Rejection> {
    return this.oneAtATime(() =>
      this.scope.scratch.withFolder(async (folder) => {
        limits.signal?.throwIfAborted();
        for (const [i, { data }] of inputs.entries()) await writeFile(join(folder, `input-${i}`), data);
        const request = {
          ...action,
          folder,
          areInputsMadeUp,
          program: programData(program, entry, parameters),
          inputs: inputs.map(({ shape, element }) => ({ shape, element })),
        };
        const reply = JSON.parse(await this.exchange(JSON.stringify(request), limits)) as Reply &
          Partial<Rejection>;
        limits.signal?.throwIfAborted();
        return reply.error === undefined ? read(reply, folder) : { error: reply.error };
      }),
    );
  }

  /** A request that is cancelled runs to its end, which is quicker than a restart. Only the end of the run stops it. */
  private async exchange(request: string, { seconds = Infinity }: RequestLimits): Promise<string> {
    const { server, version } = this.start();
    await unlessAborted(version, this.scope.signal);
    const stop = (): void => void server.stop();
    const timer = Number.isFinite(seconds) ? setTimeout(stop, 1000 * seconds) : undefined;
    this.scope.signal.addEventListener("abort", stop);
    const reply = await server.exchange(request);
    clearTimeout(timer);
    this.scope.signal.removeEventListener("abort", stop);
    this.scope.signal.throwIfAborted();
    if (reply !== undefined) return reply;
    this.running = undefined;
    return JSON.stringify({ error: `it crashed or ran out of time. ${lastLines(server.log())}`.trim() });
  }

  private start(): NonNullable<typeof this.running> {
    if (this.running) return this.running;
    const { name, title } = this.framework;
    const server = startServer(
      this.python,
      ["-B", pythonFile("frameworks/serve.py"), name],
      this.scope.scratch.root,
    );
    const version = server.exchange().then((greeting) => {
      if (greeting !== undefined) return (JSON.parse(greeting) as { version: string }).version;
      throw new EnvironmentError(
        `${this.python} cannot import ${title}:\n${quoted(lastLines(server.log()))}`,
      );
    });
    // Whoever needs the process gets this error.
    version.catch(() => undefined);
    return (this.running = { server, version });
  }
}

const lastLines = (log: string): string => log.trim().split("\n").slice(-3).join("\n");
