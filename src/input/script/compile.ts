/**
 * A compile whose command the user never typed. Either a script ran it, or it was found in a folder that
 * `IREE_SAVE_TEMPS` wrote.
 */
export interface Compile {
  /** The test or the source line that started the compile. */
  readonly name: string;
  readonly input: string;
  /** The words of the command, with its environment variables first and `{}` in place of the input. */
  readonly command: readonly string[];
  readonly cwd: string;
  /**
   * Whether the compile failed when the user's script ran it. If it did, and it then passes when mlir-shrink repeats
   * it, the user is told of the difference.
   */
  readonly hasFailed?: boolean;
  readonly provenance?: Provenance;
}

/** What a job needs to know about a compile, beyond its input and its command. */
export interface Provenance {
  /** How a message names the compile. The input's own name may be that of a temporary file. */
  readonly label: string;
  /**
   * The calls that the script has for the compiled module, if results are to be checked. Its runs come first, and among
   * them those that failed.
   */
  readonly calls?: readonly ScriptCall[];
}

/** A run of a compiled module by the script, or the example that the script has exported a function with. */
export interface ScriptCall {
  readonly from: "script-call" | "script-example";
  /** The field is absent if the script did not name the function. */
  readonly function?: string;
  /** The values of `--input` flags, and the folder of the files that they name. Absent if some input has no data. */
  readonly data?: { readonly inputs: readonly string[]; readonly folder: string };
}

export const labelOf = (name: string): string => `the compile at ${name}`;

export const passesWhenRepeated = (name: string): string =>
  `The compile at ${name} did not succeed in the script, but it passes when it is repeated with the same program, flags and variables. ` +
  "So the cause lies around it: the place of its output, the state of the script's own process, a limit, or chance. " +
  "To see what the script prints, add --verbose.";
