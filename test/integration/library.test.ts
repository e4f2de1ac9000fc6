import { expect, it } from "vitest";
import { shrink } from "../../src/index.ts";
import { haystack } from "../support/programs.ts";
import { BUGS } from "../support/situations.ts";
import { standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const BUILD = `import subprocess, sys
sys.exit(max(subprocess.run(["bin/iree-compile", name]).returncode for name in sys.argv[1:]))
`;

it.each([
  [["a.mlir"], ["cannot lower"], undefined],
  [["a.mlir", "b.mlir"], ["bad layout", "cannot lower"], 2],
])("reduces the compiles of a script for %j", async (models, messages, jobs) => {
  const { dir } = workspace({
    "a.mlir": haystack(4, { 1: "bug.a" }),
    "b.mlir": haystack(4, { 2: "bug.b" }),
    "build.py": BUILD,
    ...standIn(BUGS),
  });
  const { summary, batch } = await shrink({ cwd: dir, command: ["python3", "build.py", ...models] });
  expect([summary.failures.map(({ message }) => message).sort(), batch?.jobs.length]).toEqual([
    messages,
    jobs,
  ]);
});
