/** What every command gets besides its own arguments. */
export interface Invocation {
  /** The words after `--`. */
  readonly command?: readonly string[];
  readonly signal: AbortSignal;
}
