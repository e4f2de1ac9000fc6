/** The user's command, files or options are at fault. The message names the cause and says how to fix it. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** The command succeeds, so there is nothing to reduce. */
export class NothingFailsError extends Error {
  override readonly name = "NothingFailsError";
}

/** The command fails, but not with the failure that `--match` asks for. */
export class NoMatchError extends NothingFailsError {}

/** The timings show neither that the program is slower than its reference, nor that it is not. */
export class CannotTellError extends NothingFailsError {}

/**
 * A problem with the machine, such as a full disk or a deleted compiler. It is never treated as the bug under
 * reduction.
 */
export class EnvironmentError extends Error {
  override readonly name = "EnvironmentError";
}

/** Shows the user a message that is not an error. */
export type Notify = (message: string) => void;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;

const FILE_FAULTS: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is larger than this system allows",
  EROFS: "the file system is read-only",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
};

/** Gives errors such as ENOSPC a clear message, and leaves other errors as they are. */
export function explainFileFault(error: unknown): unknown {
  const fault = FILE_FAULTS[codeOf(error) ?? ""];
  if (!fault) return error;
  const path = (error as NodeJS.ErrnoException).path ?? "a file";
  return new EnvironmentError(`Cannot write ${path}: ${fault}. Mend that and run the same command again.`, {
    cause: error,
  });
}
