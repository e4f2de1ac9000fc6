// Reduces a 1,100-op BERT that IREE 20241104.1068 cannot compile.
import { spawnSync } from "node:child_process";
import { mkdirSync, openSync, rmSync } from "node:fs";

const command =
  "--iree 20241104.1068 -- iree-compile bert.mlir --iree-hal-target-backends=llvm-cpu -o bert.vmfb";

mkdirSync("demo", { recursive: true });
rmSync("demo/bert.shrink", { recursive: true, force: true });
spawnSync(process.execPath, ["scripts/bert.mjs"], { stdio: ["ignore", openSync("demo/bert.mlir", "w"), 2] });

console.error(`$ cd demo\n$ mlir-shrink ${command}`);
const run = spawnSync(process.execPath, ["../dist/cli/main.js", ...command.split(" ")], {
  cwd: "demo",
  stdio: "inherit",
});
process.exit(run.status ?? 1);
