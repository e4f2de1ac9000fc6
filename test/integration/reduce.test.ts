import { existsSync, readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { isRunning, until, workspace } from "../support/workspace.ts";

const MODEL = haystack(60, { 10: "bug.a", 30: "bug.b", 50: "bug.c" });
const project = (body) => workspace({ "model.mlir": MODEL, ...standIn(body) });
const opsIn = ({ text }) => text.match(/(?<=")(bug|demo)\.\w+/g);

it("gives one reproducer for each distinct failure of all targets", async () => {
  const { shrink, result } = project(`
    has bug.a && fail bug.a "everywhere"
    [[ $2 = *vulkan* ]] && has bug.b && fail bug.b "only here"
    [[ $2 = *vulkan* ]] && has bug.c && fail bug.c "and here"`);
  expect((await shrink(["model.mlir", "--iree", "bin"])).exitCode).toBe(0);
  expect(
    result("model.shrink").failures.map((failure) => [failure.dir, failure.targets.length, opsIn(failure)]),
  ).toEqual([
    ["1-llvm-cpu-everywhere", 3, ["bug.a"]],
    ["2-vulkan-spirv-here", 1, ["bug.c"]],
    ["3-vulkan-spirv-only-here", 1, ["bug.b"]],
  ]);
});

it("never slips to another bug, and keeps that as a side finding", async () => {
  const { shrink, result, read } = project(
    'if has bug.a && has bug.b; then fail bug.a "the first"; elif has bug.a; then fail bug.a "the second"; fi',
  );
  await shrink(["-o", "out", ...COMMAND]);
  const { failures, sideFindings } = result();
  expect(failures.map(opsIn)).toEqual([["bug.a", "bug.b"]]);
  expect(sideFindings).toMatchObject([{ message: "the second" }]);
  expect(opsIn({ text: read("out", sideFindings[0].file) })).toEqual(["bug.a"]);
});

it("pursues only what --match asks for", async () => {
  const { shrink, result } = project('has bug.a && fail bug.a "red"; has bug.b && fail bug.b "green"');
  await shrink(["-o", "out", "--match", "gre+n", ...COMMAND]);
  expect(result().failures.map(opsIn)).toEqual([["bug.b"]]);
});

it("reads standard input, prints only JSON on stdout, and counts its calls", async () => {
  const { shrink, read } = project('has bug.a && fail bug.a "broken"');
  const { stdout } = await shrink(
    ["--json", "-j", "1", "--", "bin/iree-compile", "-", "--iree-hal-target-backends", "vmvx"],
    { input: MODEL },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    format: 1,
    complete: true,
    calls: read("bin/calls.log").trim().split("\n").length,
    failures: [
      {
        kind: "diagnostic",
        ops: { before: 60, after: 1 },
        compiler: "9.9.9",
        compile: ["--iree-hal-target-backends", "vmvx"],
      },
    ],
  });
});

it("leaves the input, the -o file, dump folders and the temporary folder as they were", async () => {
  const { shrink, read, write, path, tmp } = project(
    'echo new > "${@: -1}"; touch "$TMPDIR/junk"; mkdir -p "${2#*=}"; has bug.a && fail bug.a "broken"',
  );
  write("model.vmfb", "precious");
  const { exitCode } = await shrink([
    "--",
    "bin/iree-compile",
    "model.mlir",
    "--dump-compilation-phases-to=dumps",
    "-o",
    "model.vmfb",
  ]);
  expect([
    exitCode,
    read("model.mlir"),
    read("model.vmfb"),
    existsSync(path("dumps")),
    readdirSync(tmp),
  ]).toEqual([0, MODEL, "precious", false, []]);
});

it("leaves a usable case and no process on Ctrl-C, and then goes on", async () => {
  const { shrink, result, read, write, path } = project(`
    if ! has demo.op0 && [ $(wc -l < "$1") -gt 3 ] && [ ! -e "$here/go" ]; then touch "$here/stuck"; sleep 1000; fi
    has bug.a && has bug.c && { echo "error: broken" >&2; status=1; }`);
  const run = shrink(["-o", "out", "-j", "1", ...COMMAND]);
  await until(() => existsSync(path("bin/stuck")));
  run.kill("SIGINT");
  expect((await run).exitCode).toBe(130);
  expect(read("bin/calls.log").trim().split("\n").map(Number).filter(isRunning)).toEqual([]);
  const { complete, failures } = result();
  expect([complete, opsIn(failures[0])]).toEqual([false, expect.arrayContaining(["bug.a", "bug.c"])]);
  expect(failures[0].ops.after).toBeLessThan(60);

  write("bin/go", "");
  await shrink(["-o", "out", ...COMMAND]);
  expect(result()).toMatchObject({ complete: true, failures: [{ ops: { after: 2 } }] });
});

it("reports the best so far when the budget runs out", async () => {
  const { shrink, result } = project(
    '[[ $1 = *candidate* ]] && has demo.op0 && sleep 1000; has bug.a && has demo.op0 && fail bug.a "broken"',
  );
  expect((await shrink(["-o", "out", "--budget", "5s", ...COMMAND])).exitCode).toBe(0);
  expect(result()).toMatchObject({ complete: false, failures: [{ ops: { after: 60 } }] });
});

it.each([
  ["input", ""],
  ["stream", "input"],
  ["executable-targets", "input|stream"],
])("compiles candidates only to the %s phase when that shows the failure", async (phase, earlier) => {
  const { shrink, result, read } = project(`
    echo "$*" >> "$here/commands.log"
    [[ $* =~ compile-to=(${earlier || "none"}) ]] || { has bug.a && has bug.b && fail bug.a "broken"; }`);
  await shrink(["-o", "out", "-j", "1", ...COMMAND]);
  const commands = read("bin/commands.log").trim().split("\n");
  expect(commands.filter((line) => line.includes(`--compile-to=${phase}`)).length).toBeGreaterThan(5);
  expect(commands.find((line) => line.startsWith("repro.mlir"))).not.toContain("compile-to");
  expect(result().failures).toMatchObject([
    { compile: ["--iree-hal-target-backends=vmvx"], ops: { after: 2 }, verified: true },
  ]);
});

it("never writes to a file that the command names for a by-product", async () => {
  const { shrink, result, write, read } = project(`
    for word; do [[ $word = --mlir-pass-pipeline-crash-reproducer=* ]] && echo new > "\${word#*=}"; done
    has bug.a && { fail bug.a "broken"; fail bug.a "failed to translate executables"; }`);
  write("crash.mlir", "mine");
  await shrink([
    "-o",
    "out",
    "--keep",
    "flags",
    ...COMMAND,
    "--mlir-pass-pipeline-crash-reproducer=crash.mlir",
  ]);
  expect([result().failures[0].phase, read("crash.mlir")]).toEqual(["input", "mine"]);
});

it("copies an edited reproducer aside before it writes the file again", async () => {
  const { shrink, result, read, write } = workspace({
    "model.mlir": haystack(4, { 2: "bug.a" }),
    ...standIn('has bug.a && fail bug.a "no"'),
  });
  await shrink(["-o", "out", ...COMMAND]);
  write(`out/${result().failures[0].dir}/repro.mlir`, "mine");
  const { stderr } = await shrink(["-o", "out", ...COMMAND]);
  const copies = stderr.match(/(?<=A copy of it is in ).*(?=\.$)/gm);
  expect(copies.map((copy) => read("out", copy))).toEqual(["mine"]);
});

it("drops the variables that the failure does not need, and gives no secret's value", async () => {
  const { shrink, result, read } = workspace({
    "model.mlir": haystack(4, { 2: "bug.a" }),
    ...standIn('[ "$MODE" ] && [ "$MY_TOKEN" ] && has bug.a && fail bug.a "no"'),
  });
  await shrink(["-o", "out", "--", "SPARE=1", "MODE=fast", "MY_TOKEN=hush", ...COMMAND.slice(1)]);
  const [{ dir, verified }] = result().failures;
  expect(verified).toBe(true);
  for (const name of ["issue.md", "repro.sh", "repro.mlir"])
    expect(read("out", dir, name)).toContain('env MODE=fast MY_TOKEN="${MY_TOKEN:?}" iree-compile');
});

it("says in the terminal and the issue that a few weights and a name remain", async () => {
  const { shrink, result, read } = workspace({
    "model.mlir": '"bug.a"() {sym_name = "acme", w = dense<[0.25, 7.75]> : tensor<2xf32>} : () -> ()',
    ...standIn('grep -q "acme.*7.75" "$file" && fail bug.a "no"'),
  });
  const { stdout } = await shrink(["-o", "out", ...COMMAND]);
  for (const text of [stdout, read("out", result().failures[0].dir, "issue.md")])
    expect(text).toMatch(/Data from the model remains[^]*Names or source locations/);
});

it("offers no command to file a result that is hardly reduced", async () => {
  const { shrink } = workspace({
    "model.mlir": haystack(60, { 2: "bug.a" }),
    ...standIn('has bug.a && fail bug.a "no"'),
  });
  const stdoutOf = async (...options) => (await shrink(["-o", "out", ...options, ...COMMAND])).stdout;
  expect((await stdoutOf("--only", "flags")).match(/hardly smaller|gh issue/g)).toEqual(["hardly smaller"]);
  expect(await stdoutOf()).toContain("gh issue create");
});

it("changes no file of the user's, whatever the tool writes and wherever a flag points", async () => {
  const mine = [
    "unasked.dot",
    "notes/relative.txt",
    "notes/absolute.txt",
    "dumps/deep/old.txt",
    "../above.txt",
  ];
  const { shrink, result, read, path } = workspace({
    "model.mlir": haystack(4, { 2: "bug.a" }),
    "lib/unnamed.txt": "needed",
    "spec.txt": "needed",
    ...Object.fromEntries(mine.map((name) => [name, "mine"])),
    ...standIn(`for word; do case $word in
        --to=*) echo theirs > "\${word#*=}";;
        --into-dir=*) echo theirs > "\${word#*=}/deep/old.txt";;
        --spec=*) grep -q needed "\${word#*=}" && has bug.a && fail bug.a no;;
      esac; done
      echo theirs > unasked.dot
      [ -e repro.mlir ] || grep -q needed lib/unnamed.txt || status=0`),
  });
  const written = ["notes/relative.txt", path("notes/absolute.txt"), "../above.txt", path("notes/new.txt")];
  const flags = [...written.map((name) => `--to=${name}`), "--into-dir=dumps", "--spec=spec.txt"];
  await shrink(["-o", "out", "--keep", "flags", ...COMMAND, ...flags]);
  expect(result().failures).toMatchObject([{ verified: true, ops: { after: 1 } }]);
  expect(mine.map((name) => read(name))).toEqual(mine.map(() => "mine"));
  expect(["notes/new.txt", "lib/unnamed.txt"].map((name) => existsSync(path(name)))).toEqual([false, true]);
});
