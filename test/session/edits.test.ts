import { mkdir, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withDir } from "tmp-promise";
import { expect, it } from "vitest";
import { editedFilesIn } from "../../src/session/edits.ts";

it("does not take the modules that repro.sh writes for edits", () =>
  withDir(
    async ({ path }) => {
      await mkdir(join(path, "1-slow"));
      for (const name of ["summary.json", "1-slow/issue.md", "1-slow/repro.vmfb", "1-slow/reference.vmfb"])
        await writeFile(join(path, name), "");
      await utimes(join(path, "summary.json"), 0, 0);
      expect(await editedFilesIn(path)).toEqual(["1-slow/issue.md"]);
    },
    { unsafeCleanup: true },
  ));
