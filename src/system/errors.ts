/** The user's command, files or options are at fault. The message names the cause and the way out. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** The command succeeds, so there is nothing to reduce. */
export class NothingFailsError extends Error {
  override readonly name = "NothingFailsError";
}

/** Something fails, but not what `--match` asks for. */
export class NoMatchError extends NothingFailsError {}

/** The machine got in the way: a full disk, a compiler that vanished. It is never taken for the bug. */
export class EnvironmentError extends Error {
  override readonly name = "EnvironmentError";
}

/** Tells the user something that is no error. */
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
