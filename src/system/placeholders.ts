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
 * Placeholders are cheap entries that stand for files which have not been copied yet. The access time of a placeholder
 * shows whether a process has used it. There are two kinds. A link is a dangling symbolic link, and reveals any use. A
 * blank is a sparse file with the right size, mode and date, and reveals only that its contents were read.
 */
export class Placeholders {
  /** Whether the use of a placeholder can be detected. On a file system mounted with `noatime` it cannot. */
  readonly canNoticeUse: boolean;
  private readonly links = new Set<string>();
  private readonly blanks = new Set<string>();
  /**
   * Each dangling link that stands for an uncopied file points to this one link. Its access time therefore shows, in a
   * single check, whether a process has followed any of them.
   */
  private readonly sentinel: string;

  /**
   * Creates, in `folder`, the link that all placeholder links point to, and tests whether following that link updates
   * its access time.
   */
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

  /** Removes a placeholder, or whatever a process has replaced it with. */
  remove(place: string): void {
    this.links.delete(place);
    this.blanks.delete(place);
    rmSync(place, { recursive: true, force: true });
  }

  followedLinks(): string[] {
    if (!wasAccessed(this.sentinel)) return [];
    resetAccessTime(this.sentinel);
    // A placeholder link counts as unused only if it still exists with an access time of zero. A link that is gone
    // counts as used, because the process may have followed it before removing it.
    const isUntouched = (place: string): boolean =>
      lstatSync(place, { throwIfNoEntry: false })?.atimeMs === 0;
    return [...this.links].filter((place) => !isUntouched(place));
  }

  readBlanks(): string[] {
    return [...this.blanks].filter(wasAccessed);
  }

  /**
   * Returns the placeholder links whose names appear in a tool's error output, which suggests that the tool tried to
   * open the files that they stand for.
   */
  linksNamedIn(text: string): string[] {
    const names = new Set(text.split(/[\s/'"`:,;=()<>]+/));
    return [...this.links].filter((place) => names.has(basename(place)));
  }
}
