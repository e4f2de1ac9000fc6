/**
 * Removes local folder names from a program. A program that is reduced as text keeps its locations and comments, and
 * those name folders on the user's machine.
 */
import type { Document } from "../mlir-edit/syntax/blobs.ts";
import { withoutLocalPaths } from "../system/local-paths.ts";

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.){0,4096}"|\/\/.*/g;
const ABSOLUTE_PATH = /^"(?:file:\/\/)?(?:~?\/[\w. -]+\/|[A-Z]:[\\/])/;

/** Removes the folders from the paths in comments and locations, which does not affect what a compiler does. */
export const withoutSourceFolders = (document: Document): Document =>
  cutFolders(document, (before, after) => before.endsWith("loc(") || /^:\d/.test(after));

/**
 * Removes the folders from comments, locations and every other string that is an absolute path. Changing those other
 * strings may change what a compiler does.
 */
export const withoutAnyFolders = (document: Document): Document =>
  cutFolders(withoutSourceFolders(document), (_before, _after, string) => ABSOLUTE_PATH.test(string));

export const holdsLocalPath = (document: Document): boolean =>
  withoutAnyFolders(document).text !== withoutSourceFolders(document).text;

function cutFolders(
  { text, blobFile }: Document,
  isPath: (before: string, after: string, string: string) => boolean,
): Document {
  const cut = (token: string, at: number): string => {
    if (token.startsWith("//")) return `//${withoutLocalPaths(token.slice(2), [])}`;
    const [before, after] = [
      text.slice(Math.max(0, at - 4), at),
      text.slice(at + token.length, at + token.length + 2),
    ];
    // A backslash in a string is written twice, or as \5C.
    return isPath(before, after, token) ? token.replace(/^".*(?:\/|\\\\|\\5C)/, '"') : token;
  };
  return { text: text.replace(STRING_OR_COMMENT, cut), blobFile };
}
