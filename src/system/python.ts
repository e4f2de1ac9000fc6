import { fileURLToPath } from "node:url";

/**
 * Returns the path of a file in the project's `python` folder. The relative path works for sources, compiled files and
 * bundles, because all of them are two folders below the project's root.
 */
export const pythonFile = (name: string): string =>
  fileURLToPath(new URL(`../../python/${name}`, import.meta.url));
