import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const MODEL = haystack(6, { 3: "bug.a" });
const FAILS = `grep -q bug.a "$1" && { echo "error: broken" >&2; exit 1; }`;

it("does not report a healthy program whose compiler reads a large file above the folder", async () => {
  const { shrink, write } = workspace({
    "model.mlir": MODEL,
    ...standIn('[ "$(wc -c < ../lib/kernel.o)" = 20000000 ] || fail bug.a "no kernel"'),
  });
  write("../lib/kernel.o", Buffer.alloc(20_000_000));
  expect((await shrink(COMMAND)).exitCode).toBe(3);
});

it.each([
  ["by position", 'cp "$1" "$2"', () => ["build/model.bin"]],
  ["by an absolute path", 'cp "$1" "$2"', (path) => [path("build/model.bin")]],
  [
    "after a flag with one dash",
    '[ "$2" = -out ] && cp "$1" "$3"',
    (path) => ["-out", path("build/model.bin")],
  ],
  ["unasked", "echo new > build/model.bin", () => []],
  ["beside itself", 'echo new > "$(dirname "$0")/build/model.bin"', () => []],
  [
    "beside its input",
    'mkdir -p "$(dirname "$1")/build"; echo new > "$(dirname "$1")/build/model.bin"',
    () => [],
  ],
  ["in a variable", 'echo new > "$OUT"', () => []],
])("keeps the last good build of a compiler that writes it %s", async (_, write, args) => {
  const { shrink, read, path } = workspace({
    "model.mlir": MODEL,
    "build/model.bin": "good",
    "my-compiler": `#!/bin/sh\n${write}\n${FAILS}\nexit 0`,
  });
  const command = [`OUT=${path("build/model.bin")}`, "./my-compiler", "model.mlir", ...args(path)];
  expect([(await shrink(["--", ...command])).exitCode, read("build/model.bin")]).toEqual([0, "good"]);
});

it("gives a test script the folder to read, and keeps what it would overwrite", async () => {
  const { shrink, read, result } = workspace({
    "model.mlir": MODEL,
    "data/pattern": "bug.a",
    "model.vmfb": "good",
    "fails.sh": '#!/bin/sh\necho new > model.vmfb\ngrep -q -f data/pattern "$1"',
  });
  await shrink(["-o", "out", "model.mlir", "--test", "./fails.sh"]);
  expect([result().failures[0].ops.after, read("model.vmfb")]).toEqual([1, "good"]);
});

it.each([
  ["a run", ["--run", "auto", "--", "bin/iree-compile", "model.mlir"]],
  ["a later stage", ["--", "bin/iree-compile model.mlir -o t && bin/iree-opt t"]],
])("does not blame %s for a compile that writes no output", async (_, args) => {
  const { shrink } = workspace({
    "model.mlir": MODEL,
    ...standIn("exit 0"),
    "bin/iree-run-module": '#!/bin/sh\necho "NOT_FOUND; no module" >&2; exit 1',
  });
  expect(await shrink(args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("writes no output"),
  });
});

it("files no folder of a program that is reduced as text", async () => {
  const model = `// saved from /home/ann/acme/export.py
func.func @f() {
  bug.a {object = "/opt/acme/kernel.o"} loc(callsite("/srv/acme/net.py":3:1 at "acme/main.py":9:2))
  return
}`;
  const { shrink, result, read } = workspace({
    "model.mlir": model,
    "my-compiler": `#!/bin/sh\n${FAILS}\nexit 0`,
  });
  await shrink(["-o", "out", "--", "./my-compiler", "model.mlir"], { env: { PATH: "/usr/bin:/bin" } });
  const [{ dir, verified, text }] = result().failures;
  expect([verified, `${text}${read("out", dir, "issue.md")}`]).toEqual([
    true,
    expect.not.stringContaining("acme"),
  ]);
});

it("tries a batch's job again when a file that only its compiler knows of has changed", async () => {
  const { shrink, write } = workspace({
    "model.mlir": MODEL,
    "config/mode": "lax",
    ...standIn('! grep -qs lax config/mode && has bug.a && fail bug.a "no"'),
  });
  const night = () => shrink(["batch", "model.mlir", "--", "bin/iree-compile", "{}"]);
  expect((await night()).exitCode).toBe(3);
  write("config/mode", "strict");
  expect((await night()).exitCode).toBe(0);
});

it("does not resume a run once an object that the program names has appeared", async () => {
  const { shrink, write } = workspace({
    "model.mlir": MODEL.replace('"bug.a"(%2, %arg)', '$& {path = "kernel.o"}'),
    ...standIn('has bug.a && [ ! -e kernel.o ] && fail bug.a "no kernel"'),
  });
  expect((await shrink(COMMAND)).exitCode).toBe(0);
  write("kernel.o", "code");
  expect((await shrink(COMMAND)).stderr).toContain("files that the input names changed");
});

it("gives an interpreter its script before the model", async () => {
  const { shrink, result, read } = workspace({ "model.mlir": MODEL, "wrap.sh": `${FAILS}\nexit 0` });
  await shrink(["-o", "out", "--", "bash", "wrap.sh", "model.mlir", "--spare"]);
  const [{ dir, message, verified }] = result().failures;
  expect([message, verified, read("out", dir, "repro.sh")]).toEqual([
    "broken",
    true,
    expect.stringContaining("bash wrap.sh repro.mlir"),
  ]);
});

it("blames the limit, and not a test script, when the script is too slow for an empty module", async () => {
  const { shrink } = workspace({ "model.mlir": MODEL, "slow.sh": "#!/bin/sh\nsleep 1000" });
  const { exitCode, stderr } = await shrink(["model.mlir", "--timeout", "0.3", "--test", "./slow.sh"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Raise --timeout")]);
});

it("explains a batch whose compiler is a wrapper that is not on PATH", async () => {
  const { shrink, result } = workspace({ "model.mlir": MODEL, "my-compiler": `#!/bin/sh\n${FAILS}\nexit 0` });
  const { exitCode } = await shrink([
    "batch",
    "model.mlir",
    "-o",
    "out",
    "--explain",
    "--",
    "./my-compiler",
    "{}",
  ]);
  expect([exitCode, result().failures]).toMatchObject([0, [{ explanation: {} }]]);
  expect((await shrink(["explain", "out"])).stderr).toContain("my-compiler is not on PATH");
});
