import { fileURLToPath } from "node:url";

/** A file of the project's `python` folder. Sources, compiled files and bundles all lie two folders deep. */
export const pythonFile = (name: string): string =>
  fileURLToPath(new URL(`../../python/${name}`, import.meta.url));
