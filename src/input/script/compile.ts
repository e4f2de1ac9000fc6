/** A compile of someone who never typed one: a script ran it, or a folder of `IREE_SAVE_TEMPS` has it. */
export interface Compile {
  /** The test or the line that started it. */
  readonly name: string;
  readonly input: string;
  /** Its words, with its variables first and `{}` for the input. */
  readonly command: readonly string[];
  readonly cwd: string;
  /** It was seen to fail in the script, so it is worth a remark if it passes when it is repeated. */
  readonly hasFailed?: boolean;
}

export const passesWhenRepeated = (name: string): string =>
  `The compile at ${name} did not succeed in the script, but it passes when it is repeated with the same program, flags and variables. ` +
  "So the cause lies around it: the place of its output, the state of the script's own process, a limit, or chance. " +
  "To see what the script prints, add --verbose.";
