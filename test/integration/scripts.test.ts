import { readdirSync, statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const BUG = 'has bug.a && fail bug.a "cannot lower"';
const HEAD = `import os, subprocess, sys, tempfile
open("runs", "a").write("x")
compiler, text = os.path.abspath("bin/iree-compile"), open("model.mlir").read()
`;
const PLAIN = 'subprocess.run([compiler, "model.mlir"], check=True)';

/** The stand-in takes its input as the first word, so this one also accepts flags before it, and standard input. */
const project = (script, body = BUG, files = {}) =>
  workspace({
    "model.mlir": haystack(6, { 3: "bug.a" }),
    "build.py": HEAD + script,
    ...standIn(
      `[ "$1" = --spec-path ] && file=$3\n[ -f "$file" ] || { file=$(mktemp); cat > "$file"; }\n${body}`,
    ),
    ...files,
  });
const RUN = ["-o", "out", "--", "python3", "build.py"];

describe("catches the failing compile of a script that", () => {
  it.each([
    [
      "gives it an environment of its own",
      'subprocess.run([compiler, "model.mlir"], env={"PATH": os.environ["PATH"]})',
    ],
    [
      "starts it from another Python with its own",
      `subprocess.run([sys.executable, "-c", f'''import subprocess; subprocess.run(["{compiler}", "model.mlir"])'''], env={"PATH": os.environ["PATH"]})`,
    ],
    [
      "starts it through a shell",
      'subprocess.run("cd bin && ./iree-compile ../model.mlir 2>&1 | tail", shell=True)',
    ],
    ["uses os.system", 'os.system("bin/iree-compile model.mlir")'],
    ["pipes the program in", 'subprocess.run([compiler, "-o", "-"], input=text, text=True)'],
    [
      "names a flag's program first",
      'open("spec.mlir", "w").write("module {}")\nsubprocess.run([compiler, "--spec-path", "spec.mlir", "model.mlir"])',
    ],
    [
      "has it in a temporary file",
      "with tempfile.NamedTemporaryFile('w') as f:\n  f.write(text); f.flush(); subprocess.run([compiler, f.name])",
    ],
    [
      "overwrites the file afterwards",
      'open("t.mlir", "w").write(text)\nsubprocess.run([compiler, "t.mlir"])\nopen("t.mlir", "w").write("module {}")',
    ],
  ])("%s", async (_, script) => {
    const { shrink, result } = project(script);
    await shrink(RUN);
    expect(result().failures).toMatchObject([{ verified: true, opKinds: ["bug.a"] }]);
  });
});

it("repeats a compile in a copy of its folder, which is gone", async () => {
  const script = `with tempfile.TemporaryDirectory() as folder:
  for name, contents in {"m.mlir": text, "kernel.o": "code", "spec.txt": "tile"}.items():
    open(f"{folder}/{name}", "w").write(contents)
  subprocess.run([compiler, "m.mlir", f"--config={folder}/spec.txt"], cwd=folder, check=True)`;
  const needsFiles =
    'grep -q tile "${2#*=}" && [ -e kernel.o ] || { echo "error: a file is missing" >&2; exit 1; }';
  const { shrink, result } = project(script, `${needsFiles}\n${BUG}`);
  await shrink(RUN);
  expect(result().failures).toMatchObject([{ message: "cannot lower", ops: { after: 1 } }]);
});

it("keeps the variables that the script sets, and files only the one that is needed, without its value", async () => {
  const script = `os.environ.update(API_TOKEN="hunter2-hunter2", SPARE="1")\ndel os.environ["CURE"]\n${PLAIN}`;
  const { shrink, result, path, read } = project(script, `[ -n "$API_TOKEN" ] && [ -z "$CURE" ] && ${BUG}`);
  await shrink(RUN, { env: { CURE: "1" } });
  expect(result().failures[0].text).toMatch(/^\/\/ RUN: env API_TOKEN="\$\{API_TOKEN:\?\}" iree-compile/);
  const files = readdirSync(path("out"), { recursive: true }).filter((name) =>
    statSync(path("out", name)).isFile(),
  );
  expect(files.filter((name) => read("out", name).includes("hunter2"))).toEqual([]);
});

it("leaves a healthy script as it is", async () => {
  const script = `version = subprocess.run([compiler, "--version"], capture_output=True, text=True, env={})
assert "9.9.9" in version.stdout and version.args == [compiler, "--version"]
seen = subprocess.run([compiler, "model.mlir"], capture_output=True, text=True, env={"A": "1", "PATH": os.environ["PATH"]})
assert seen.stdout == "1 \\n", seen
try: subprocess.run(["missing/iree-compile", "model.mlir"])
except FileNotFoundError: pass
else: assert False
assert subprocess.check_output("echo 'a; iree-compile b'", shell=True) == b"a; iree-compile b\\n"`;
  expect((await project(script, 'echo "$A $PYTHONPATH$LC_CTYPE"').shrink(RUN)).exitCode).toBe(3);
});

it.each([
  ["one compile", PLAIN],
  ["each compile of a batch", `subprocess.run([compiler, "model.mlir", "--x"])\n${PLAIN}`],
])("says so when %s failed in the script and passes when it is repeated", async (_, script) => {
  const { shrink } = project(script, `[ "$PWD" = "$(dirname "$here")" ] && ${BUG}`);
  const { exitCode, stdout, stderr } = await shrink(RUN);
  expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining("passes when it is repeated")]);
});

it("takes a command that names no input for a script, whatever standard input is", async () => {
  const { shrink } = project(PLAIN, BUG, { run: "#!/bin/sh\npython3 build.py" });
  expect((await shrink(["--", "./run"], { input: "" })).exitCode).toBe(0);
});

it("runs the script again for --all and --explain only if something that it read has changed", async () => {
  const script = 'import settings\nsubprocess.run([compiler, "-"], input=text, text=True)';
  const { shrink, read, write, result } = project(script, BUG, { "settings.py": "" });
  await shrink(RUN);
  await shrink(["--all", ...RUN]);
  expect([read("runs"), result().remainder]).toEqual(["x", "passes"]);
  write("settings.py", "layers = 2");
  await shrink(["--explain", ...RUN]);
  expect([read("runs"), result().failures[0].explanation]).toEqual(["xx", expect.anything()]);
});

it("stops a compile at --timeout, and still catches the script's next one", async () => {
  const script = `subprocess.run([compiler, "model.mlir", "--stuck"])\n${PLAIN}`;
  const { shrink, result } = project(script, `[[ $* = *--stuck* ]] && has bug.a && sleep 1000\n${BUG}`);
  await shrink(["--timeout", "0.5", "--only", "names", ...RUN]);
  expect(
    result()
      .failures.map(({ kind }) => kind)
      .sort(),
  ).toEqual(["diagnostic", "hang"]);
});

it.each([
  [["--budget", "2s"], "import time; time.sleep(1000)", "budget ran out"],
  [["--max-memory", "200M"], "import time; data = b'x' * 400_000_000; time.sleep(1000)", "--max-memory"],
])("stops the script itself at %j", async (options, script, said) => {
  expect(await project(script).shrink([...options, ...RUN])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(said),
  });
});
