import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { isDirectory, isExecutable, isFile, isReadable } from "./files.ts";

/** What may be copied from the current folder, which no flag names, and from a folder that one does. */
const UNNAMED = { bytes: 16 << 20, entries: 1000, isDeep: false };
const NAMED = { bytes: 1 << 30, entries: 5000, isDeep: true };

/** ELF, Mach-O, and `#!`. */
const PROGRAM_START = /^(7f454c46|cffaedfe|cafebabe|2321)/;

type Allowance = typeof UNNAMED;

/** Programs and libraries find their neighbours by their own path, so they are linked and not copied. */
function isProgram(path: string): boolean {
  if (!isExecutable(path) || !isReadable(path)) return false;
  const [file, head] = [openSync(path, "r"), Buffer.alloc(4)];
  readSync(file, head);
  closeSync(file);
  return PROGRAM_START.test(head.toString("hex"));
}

/**
 * Copies of the user's files, each at its own path under `root`. A tool that runs here finds what it reads, by
 * relative paths too, and whatever it writes changes only a copy. Copying is synchronous, so that a tool never sees
 * a part of one.
 */
export class Mirror {
  private readonly done = new Set<string>();

  constructor(readonly root: string) {}

  /** The place of a current folder. It has the small files, and links to the subfolders. */
  workingFolder(path: string): string {
    if (this.isFirst(`cwd ${path}`)) this.fill(path, { ...UNNAMED });
    return join(this.root, path);
  }

  /** The place of a path that a flag names, with a copy of what is there. */
  pathOf(path: string): string {
    if (this.isFirst(`named ${path}`)) {
      this.makeFolder(dirname(path));
      if (isDirectory(path)) this.fill(path, { ...NAMED });
      else if (isFile(path)) this.copy(path);
    }
    return join(this.root, path);
  }

  private fill(folder: string, left: Allowance): void {
    this.makeFolder(folder);
    const paths = entriesOf(folder);
    const files = paths.filter(isFile).map((path) => ({
      path,
      size: isProgram(path) ? 0 : (statSync(path, { throwIfNoEntry: false })?.size ?? 0),
    }));
    for (const { path, size } of files.sort((a, b) => a.size - b.size)) {
      if (size > left.bytes || left.entries-- <= 0) break;
      left.bytes -= size;
      this.copy(path);
    }
    for (const path of paths)
      if (
        left.isDeep &&
        lstatSync(path, { throwIfNoEntry: false })?.isDirectory() &&
        left.entries-- > 0 &&
        !this.root.startsWith(`${path}/`)
      )
        this.fill(path, left);
  }

  /** Makes it a real folder, where it may have been a link to the user's. */
  private makeFolder(folder: string): void {
    if (!this.isFirst(`folder ${folder}`)) return;
    if (dirname(folder) !== folder) this.makeFolder(dirname(folder));
    if (!isDirectory(folder)) return;
    const place = join(this.root, folder);
    if (lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(place);
    mkdirSync(place, { recursive: true });
    for (const path of entriesOf(folder).filter(isDirectory).slice(0, UNNAMED.entries))
      symlinkSync(path, join(this.root, path));
  }

  private copy(path: string): void {
    const place = join(this.root, path);
    if (existsSync(place) || !isReadable(path)) return;
    if (isProgram(path)) symlinkSync(path, place);
    else copyFileSync(path, place, constants.COPYFILE_FICLONE);
  }

  private isFirst(step: string): boolean {
    return !this.done.has(step) && !!this.done.add(step);
  }
}

const entriesOf = (folder: string): string[] =>
  isReadable(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
