/** The files of a patch. They hold the user's own model, so they are kept apart from all that is filed in an issue. */
import { copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isFile, replaceFile } from "../system/files.ts";
import type { Patch } from "./summary.ts";

export const PATCHED_MLIR = "patched.mlir";
export const PATCHED_ONNX = "patched.onnx";
export const PATCH_SCRIPT = "patch.py";

const PATCH_FILES = [PATCHED_MLIR, PATCHED_ONNX, `${PATCHED_ONNX}.data`, PATCH_SCRIPT];

/** Copies the files of a patch from one folder to another, and removes those of an earlier patch that this one lacks. */
export async function copyPatchFiles(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  for (const name of from === to ? [] : PATCH_FILES)
    if (isFile(join(from, name)))
      await replaceFile(join(to, name), (partial) => copyFile(join(from, name), partial));
    else await rm(join(to, name), { force: true });
}

/** Two fields of a patch's record quote the tools, and so may hold local paths. */
export const redactedPatch = (patch: Patch, redact: (text: string) => string): Patch => ({
  ...patch,
  problem: patch.problem && redact(patch.problem),
  whyUnchecked: patch.whyUnchecked && redact(patch.whyUnchecked),
});
