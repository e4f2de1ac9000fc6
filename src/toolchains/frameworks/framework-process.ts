import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Op, Program } from "../../mlir-edit/ir/ir.ts";
import { print } from "../../mlir-edit/syntax/print.ts";
import type { Scope } from "../../system/scope.ts";
import type { Tensor } from "../../tensors/tensor.ts";
import { FrameworkServer, type RequestLimits } from "./framework-server.ts";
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

/** The framework's part of `repro.py`. */
export interface PythonSource {
  /** Python code with the imports and a function `reference(*inputs)` that returns a list of arrays. */
  readonly source: string;
  /** An expression for each input. */
  readonly inputs: readonly string[];
  readonly files: ReadonlyMap<string, Buffer>;
}

/** The entries that `patch.py` needs for one change. `python/frameworks/mlir_text.py` describes the fields. */
export interface Decomposition {
  readonly table: Readonly<Record<string, string>>;
  readonly imports: readonly string[];
  readonly functions: readonly string[];
}

/** A function in generic form that computes the same as an op. */
export interface FrameworkReplacement {
  readonly how: string;
  readonly text: string;
  readonly decomposition: Decomposition | null;
}

/** The op that the importer has made from a node of an ONNX model. The numbers are the ids of values. */
export interface ImportedNode {
  readonly kind: string;
  readonly operands: readonly number[];
  readonly results: readonly number[];
  readonly isUnchanged: boolean;
}

export interface Rejection {
  readonly error: string;
  /**
   * The error is not the framework's judgement, so it says nothing about the program. Either the process gave no
   * answer, or our own Python could not hand the program to the framework.
   */
  readonly isInconclusive?: boolean;
}

type Shapes = readonly (readonly number[])[];

const readTensors = (stem: string, shapes: Shapes, elements: readonly string[] = []): Promise<Tensor[]> =>
  Promise.all(
    shapes.map(async (shape, i) => ({
      shape,
      element: elements[i] ?? "f64",
      data: await readFile(`${stem}-${i}`),
    })),
  );

/** A Python process that stays alive between requests, because importing a framework can take longer than a compile. */
export class FrameworkProcess {
  private readonly server: FrameworkServer;
  private readonly oneAtATime = pLimit(1);
  /** The layers of a model repeat, so the same op is asked about again and again. */
  private readonly knownReplacements = new Map<string, Promise<FrameworkReplacement[]>>();

  constructor(
    readonly framework: Framework,
    readonly python: string,
    private readonly scope: Scope,
  ) {
    this.server = new FrameworkServer(framework, python, scope);
  }

  /** Returns the framework's version. The first call starts the process. */
  version(): Promise<string> {
    return this.server.version();
  }

  /**
   * Runs the program. Each result is converted to the element type at its position in `elements`. With `wantsExact`,
   * the program is also run with its floats widened to f64, and `exact` has those results if that run succeeds.
   */
  evaluate(
    call: FrameworkCall,
    elements: readonly string[],
    limits: RequestLimits,
    wantsExact = false,
  ): Promise<{ outputs: Tensor[]; exact?: Tensor[] } | Rejection> {
    return this.request(
      { action: "evaluate", results: elements, wantsExact },
      call,
      limits,
      async ({ shapes, exactShapes }: { shapes: Shapes; exactShapes?: Shapes }, folder) => ({
        outputs: await readTensors(join(folder, "result"), shapes, elements),
        exact: exactShapes && (await readTensors(join(folder, "exact"), exactShapes)),
      }),
    );
  }

  /**
   * Measures how far rounding can move each element of each result. `narrowed` maps each type that the compiler demotes
   * to its replacement.
   */
  spreads(
    call: FrameworkCall,
    narrowed: ReadonlyMap<string, string>,
    limits: RequestLimits,
  ): Promise<Tensor[] | Rejection> {
    return this.request(
      { action: "spread", narrowed: Object.fromEntries(narrowed) },
      call,
      limits,
      ({ shapes }: { shapes: Shapes }, folder) => readTensors(join(folder, "spread"), shapes),
    );
  }

  /** Asks whether the program is legal. `isLegal` is false if a rejection may be due to made-up input sizes. */
  check(call: FrameworkCall, limits: RequestLimits): Promise<{ isLegal: boolean } | Rejection> {
    return this.request({ action: "check" }, call, limits, (reply: { isLegal: boolean }) =>
      Promise.resolve(reply),
    );
  }

  /**
   * Returns a function that makes one timing of the call. The process holds only the call that was last prepared, so
   * two timers must not be used in turn.
   */
  timer(
    call: FrameworkCall,
    threads: number,
    limits: RequestLimits,
  ): () => Promise<{ seconds: number } | Rejection> {
    let prepared: Promise<object | Rejection> | undefined;
    return async () => {
      prepared ??= this.request({ action: "prepare", threads }, call, limits, () => Promise.resolve({}));
      const reply = await prepared;
      return "error" in reply
        ? reply
        : this.oneAtATime(() => this.ask<{ seconds: number }>({ action: "time" }, limits));
    };
  }

  /** With `forTiming`, the source defines `prepared(threads, *inputs)`, which returns the function to time. */
  export(call: FrameworkCall, limits: RequestLimits, forTiming = false): Promise<PythonSource | Rejection> {
    return this.request(
      { action: "export", forTiming },
      call,
      limits,
      async (reply: Omit<PythonSource, "files">, folder) => {
        const names = await readdir(join(folder, "files"));
        const files = names.map(async (name) => [name, await readFile(join(folder, "files", name))] as const);
        return { ...reply, files: new Map(await Promise.all(files)) };
      },
    );
  }

  /** Returns other ways to compute the last op of a function, from the framework's definitions or from identities. */
  replacements(
    call: Pick<FrameworkCall, "program" | "entry">,
    source: "definitions" | "identities",
    limits: RequestLimits,
  ): Promise<FrameworkReplacement[]> {
    const key = source + print(call.program, "plain").text;
    const ask = async (): Promise<FrameworkReplacement[]> => {
      const reply = await this.patching<FrameworkReplacement[]>(
        "replacements",
        { source },
        { ...call, inputs: [] },
        limits,
      );
      return "error" in reply ? [] : reply.answer;
    };
    const known = this.knownReplacements.get(key) ?? ask();
    this.knownReplacements.set(key, known);
    return known;
  }

  /** Exports a function from PyTorch with the decompositions of `script`, and returns the result in generic form. */
  exportWith(
    call: FrameworkCall,
    script: string,
    limits: RequestLimits,
  ): Promise<{ answer: string } | Rejection> {
    return this.patching("export_with", { script }, call, limits);
  }

  /** Writes the ONNX file `model` to `output`, with the changes that the call's program has. */
  savePatched(
    call: FrameworkCall,
    details: { readonly model: string; readonly output: string; readonly imported: readonly ImportedNode[] },
  ): Promise<object | Rejection> {
    return this.patching("save_patched", details, call, {});
  }

  private patching<T>(
    action: string,
    details: object,
    call: FrameworkCall,
    limits: RequestLimits,
  ): Promise<{ answer: T } | Rejection> {
    return this.request({ action, details }, call, limits, (reply: { answer: T }) => Promise.resolve(reply));
  }

  private request<Reply extends object, T>(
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
        const reply = await this.ask<Reply>(request, limits);
        return "error" in reply ? reply : read(reply, folder);
      }),
    );
  }

  private async ask<Reply>(request: object, limits: RequestLimits): Promise<Reply | Rejection> {
    const { line, trouble } = await this.server.ask(JSON.stringify(request), limits);
    limits.signal?.throwIfAborted();
    return line === undefined
      ? { error: trouble, isInconclusive: true }
      : (JSON.parse(line) as Reply | Rejection);
  }
}
