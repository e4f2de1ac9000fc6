import { homedir, tmpdir, userInfo } from "node:os";
import escapeRegExp from "escape-string-regexp";

/** Cuts the paths of this machine down to their last name, for text that is meant to be attached to an issue. */
export function withoutLocalPaths(text: string, folders: readonly string[]): string {
  const roots = [...folders, homedir(), tmpdir()]
    .filter((root) => root.length > 1)
    .sort((a, b) => b.length - a.length);
  const anyRoot = [...roots.map(escapeRegExp), "/home/[^/\\s]+", "/Users/[^/\\s]+"].join("|");
  const shortened = text
    .replace(new RegExp(`(?<![\\w/.])(?:${anyRoot})/(?:[^\\s/"':()]+/)*`, "g"), "")
    .replace(new RegExp(`(?<![\\w/.])(?:${anyRoot})(?![\\w.-])`, "g"), ".");
  const user = userName();
  return user ? shortened.replace(new RegExp(`(?<=/)${escapeRegExp(user)}(?=/)`, "g"), "user") : shortened;
}

function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under a user id that has no name.
    return undefined;
  }
}
