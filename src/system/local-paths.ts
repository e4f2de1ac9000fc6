import { homedir, tmpdir } from "node:os";
import escapeRegExp from "escape-string-regexp";

/** Matches the start of a path that is not relative to a source tree: the root, the home folder, a drive or `../`. */
const ROOT = String.raw`(?:file://|(?<= -[IL])|(?<![\w/\\.~<*]))(?:(?:~|\.\.)?/(?!dev/|\*)|[A-Z]:[\\/]+)`;
/** Matches folder names that contain spaces, but only if a line number or a quote clearly marks the end of the path. */
const FOLDERS_WITH_SPACES = String.raw`(?:[^\s/\\"':](?:[^\n/\\"':]*[^\s/\\"':])?[\\/]+)+(?=[^\n/\\"':]+(?::\d|["']))`;
const FOLDERS = String.raw`(?:[^\s/\\"':(),;]+[\\/]+)+`;
const LEADING_FOLDERS = new RegExp(`${ROOT}(?:${FOLDERS_WITH_SPACES}|${FOLDERS})`, "g");

/**
 * Shortens local paths to their last component, for text that goes into a bug report. `folders` lists folders that are
 * known to be local, which are removed whatever characters their names contain.
 */
export function withoutLocalPaths(text: string, folders: readonly string[]): string {
  const roots = [...folders, homedir(), tmpdir()]
    .filter((root) => root.length > 1)
    .sort((a, b) => b.length - a.length);
  const anyRoot = [...roots.map(escapeRegExp), "/home/[^/\\s]+", "/Users/[^/\\s]+"].join("|");
  // Replace each known folder with the simple prefix `/local/`, which the second step removes like any other folder.
  return text

    .replace(new RegExp(`(?<![\\w/.])(?:${anyRoot})(?![\\w.-])(/?)`, "g"), (_, slash) =>
      slash ? "/local/" : ".",
    )
    .replace(LEADING_FOLDERS, "");
}
