import {
  lstatSync,
  lutimesSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from "node:fs";
import { basename, join } from "node:path";

/** Sets a file's access time to zero, so that `wasAccessed` can tell when a process next uses the file. */
export const resetAccessTime = (path: string, modified: Date = new Date()): void =>
  lutimesSync(path, 0, modified);

export const wasAccessed = (path: string): boolean =>
  (lstatSync(path, { throwIfNoEntry: false })?.atimeMs ?? 0) > 0;

/**
 * Cheap entries that stand for files which have not been copied yet, and that show when a process has used them.
 * There are two kinds. A link leads nowhere, and notices any use. A blank is a sparse file with the right size, mode
 * and date, and notices only that its contents are read.
 */
export class Placeholders {
  /** False on a file system that is mounted with `noatime`, where no use of a placeholder can be noticed. */
  readonly canNoticeUse: boolean;
  private readonly links = new Set<string>();
  private readonly blanks = new Set<string>();
  /** Every link leads through this one, so a single look tells that none of the links has been followed. */
  private readonly sentinel: string;

  /** `folder` holds the sentinel. */
  constructor(folder: string) {
    this.sentinel = join(folder, "not-copied-yet");
    symlinkSync(join(folder, "absent", "absent"), this.sentinel);
    resetAccessTime(this.sentinel);
    statSync(this.sentinel, { throwIfNoEntry: false });
    this.canNoticeUse = wasAccessed(this.sentinel);
    resetAccessTime(this.sentinel);
  }

  isLink(place: string): boolean {
    return this.links.has(place);
  }

  addLink(place: string): void {
    symlinkSync(this.sentinel, place);
    resetAccessTime(place);
    this.links.add(place);
  }

  addBlank(place: string, { size, mode, mtime }: Stats): void {
    this.remove(place);
    writeFileSync(place, "", { mode: mode | 0o200 });
    truncateSync(place, size);
    utimesSync(place, 0, mtime);
    this.blanks.add(place);
  }

  /** Clears the place, also of anything that a process has put there in place of the placeholder. */
  remove(place: string): void {
    this.links.delete(place);
    this.blanks.delete(place);
    rmSync(place, { recursive: true, force: true });
  }

  followedLinks(): string[] {
    if (!wasAccessed(this.sentinel)) return [];
    resetAccessTime(this.sentinel);
    // A link that is gone may have been followed before the process removed it.
    const isUntouched = (place: string): boolean =>
      lstatSync(place, { throwIfNoEntry: false })?.atimeMs === 0;
    return [...this.links].filter((place) => !isUntouched(place));
  }

  readBlanks(): string[] {
    return [...this.blanks].filter(wasAccessed);
  }

  /** The links whose names appear in a tool's complaint. */
  linksNamedIn(text: string): string[] {
    const names = new Set(text.split(/[\s/'"`:,;=()<>]+/));
    return [...this.links].filter((place) => names.has(basename(place)));
  }
}
