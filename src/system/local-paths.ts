import { homedir, tmpdir } from "node:os";
import escapeRegExp from "escape-string-regexp";

/** Where a path starts that is not relative to a source tree: at the root, the home folder, a drive, or above here. */
const ROOT = String.raw`(?:file://|(?<= -[IL])|(?<![\w/\\.~<*]))(?:(?:~|\.\.)?/(?!dev/|\*)|[A-Z]:[\\/]+)`;
/** A folder's name can have spaces only where the path's end is plain to see: at a line number or a quote. */
const FOLDERS_WITH_SPACES = String.raw`(?:[^\s/\\"':](?:[^\n/\\"':]*[^\s/\\"':])?[\\/]+)+(?=[^\n/\\"':]+(?::\d|["']))`;
const FOLDERS = String.raw`(?:[^\s/\\"':(),;]+[\\/]+)+`;
const LEADING_FOLDERS = new RegExp(`${ROOT}(?:${FOLDERS_WITH_SPACES}|${FOLDERS})`, "g");

/** Cuts local paths down to their last name, for text that is to be filed. `folders` are known ones, however spelt. */
export function withoutLocalPaths(text: string, folders: readonly string[]): string {
  const roots = [...folders, homedir(), tmpdir()]
    .filter((root) => root.length > 1)
    .sort((a, b) => b.length - a.length);
  const anyRoot = [...roots.map(escapeRegExp), "/home/[^/\\s]+", "/Users/[^/\\s]+"].join("|");
  // A known folder becomes a plain one, which then goes like any other.
  return text

    .replace(new RegExp(`(?<![\\w/.])(?:${anyRoot})(?![\\w.-])(/?)`, "g"), (_, slash) =>
      slash ? "/local/" : ".",
    )
    .replace(LEADING_FOLDERS, "");
}
