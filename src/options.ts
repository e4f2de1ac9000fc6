/** The command line's options, for `shrink()`. Give `command`, or `input`, or both `input` and `test`. */
export interface ShrinkOptions {
  /** The command that fails, word by word. */
  readonly command?: readonly string[];
  /** A `.mlir`, `.mlirbc` or `.onnx` file, or `-` for standard input. Without a command, every default target is tried. */
  readonly input?: string;
  /** A script that gets a candidate's path and exits 0 if it still fails. */
  readonly test?: string;
  /** The result folder. Default: `NAME.shrink`. */
  readonly output?: string;
  /** Backends to compile for, in place of the command's own. */
  readonly targets?: readonly string[];
  /** An IREE release, or a folder that holds a toolchain. */
  readonly iree?: string;
  /** Pursue only failures whose output matches. */
  readonly match?: RegExp;
  /** A file with the failure as already logged. It saves the first full-size compile. */
  readonly log?: string;
  /** An `iree-run-module` command line to run after compiling, or `auto`. */
  readonly run?: string;
  /** What gives the right results: a target, a release, other flags, or a whole compile command. */
  readonly against?: string;
  /** The reference's `iree-run-module` line. Its inputs are always those of `run`. */
  readonly againstRun?: string;
  readonly rtol?: number;
  readonly atol?: number;
  /** A compile or a run that takes longer, or more memory, is the failure. */
  readonly timeoutSeconds?: number;
  readonly maxMemoryBytes?: number;
  /** What must not be changed. */
  readonly keep?: readonly ("shapes" | "flags" | "names")[];
  /** Names of passes, as `mlir-shrink passes` lists them. */
  readonly only?: readonly string[];
  readonly skip?: readonly string[];
  readonly jobs?: number;
  /** Stop after this long, and report the best so far. */
  readonly budgetSeconds?: number;
  /** What relative paths are relative to, and where commands run. */
  readonly cwd?: string;
  /** On abort the best case so far is saved, and the promise rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: ShrinkEvent) => void;
}

/** Later releases may add kinds of event. */
export type ShrinkEvent =
  | { readonly type: "notice" | "warning" | "detail"; readonly message: string }
  /** The input is being compiled for the first time. */
  | { readonly type: "observing"; readonly targets: readonly string[] }
  | {
      readonly type: "observed";
      readonly target: string;
      readonly failures: readonly string[];
      readonly seconds: number;
    }
  /** `dir` is the failure's folder in the result. */
  | {
      readonly type: "progress";
      readonly dir: string;
      readonly pass: string;
      readonly ops: number;
      readonly calls: number;
    };
