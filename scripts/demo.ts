// Reduces a 1,100-op BERT that IREE 20241104.1068 cannot compile.
import { mkdirSync, rmSync } from "node:fs";
import { execa } from "execa";

const COMMAND =
  "--iree 20241104.1068 -- iree-compile bert.mlir --iree-hal-target-backends=llvm-cpu -o bert.vmfb";

mkdirSync("demo", { recursive: true });
rmSync("demo/bert.shrink", { recursive: true, force: true });
await execa("tsx", ["scripts/bert.ts"], { preferLocal: true, stdout: { file: "demo/bert.mlir" } });

console.error(`$ cd demo\n$ mlir-shrink ${COMMAND}`);
const args = ["../dist/cli/main.js", ...COMMAND.split(" ")];
const { exitCode = 1 } = await execa(process.execPath, args, {
  cwd: "demo",
  stdio: "inherit",
  reject: false,
});
process.exitCode = exitCode;
