import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { delimiter } from "node:path";
import { describe, expect, it } from "vitest";
import { shrink as shrinkAsLibrary } from "../../src/index.ts";
import { haystack } from "../support/programs.ts";
import { standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const MODEL = haystack(6, { 3: "bug.a" });
const COMPILER =
  '[ "$STRICT" = 1 ] && touch "$here/../ran"\n[ "$STRICT$LAX" = 1 ] && has bug.a && fail bug.a "no"';

/** The stand-in is on PATH. It leaves the file `ran` when it gets the variable, as does the program `mark`. */
function project(files = {}) {
  const place = workspace({
    "model.mlir": MODEL,
    ...standIn(COMPILER),
    "bin/mark": '#!/bin/sh\ntouch "@WORKSPACE@/ran"; cat',
    ...files,
  });
  const env = { PATH: `${place.path("bin")}${delimiter}${process.env.PATH}` };
  return {
    ...place,
    shrink: (args, options) => place.shrink(args, { ...options, env: { ...env, ...options?.env } }),
    hasRun: () => existsSync(place.path("ran")),
    forget: () => rmSync(place.path("ran"), { force: true }),
    edit: (name, change) => place.write(name, JSON.stringify(change(JSON.parse(place.read(name))))),
  };
}

describe("a RUN line", () => {
  it.each([
    ["a later stage", "iree-opt %s | mark", "mark"],
    ["a variable", "env STRICT=1 iree-compile %s", "STRICT=1 iree-compile %s"],
    ["a plugin", "iree-compile %s --iree-load-plugin=a=%S/x.so", "x.so"],
    ["a FileCheck of its own", "iree-opt %s | %S/bin/FileCheck %s", "bin/FileCheck"],
    ["a run", "iree-compile %s -o %t && iree-run-module --module=%t", "iree-run-module"],
    ["hidden text", "iree-opt %s | mark '\x1b[2K'", "\\u{1b}[2K"],
  ])("with %s is shown and not run", async (_, line, shown) => {
    const { shrink, hasRun, path } = project({ "t.mlir": `// RUN: ${line}\n${MODEL}` });
    const { exitCode, stderr } = await shrink(["t.mlir"]);
    expect([exitCode, hasRun(), existsSync(path("t.shrink"))]).toEqual([2, false, false]);
    expect(stderr).toContain(shown);
    expect(stderr).toContain("--trust");
  });

  it("that only compiles is shown and run", async () => {
    const { shrink } = project({
      "t.mlir": `// RUN: iree-compile %s --iree-hal-target-backends=vmvx\n${MODEL}`,
    });
    expect(await shrink(["t.mlir"], { env: { LAX: "1" } })).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("iree-compile %s --iree-hal-target-backends=vmvx"),
    });
  });

  const RISKY = { "models/t.mlir": `// RUN: STRICT=1 iree-compile %s\n${MODEL}` };

  it("is run with --trust, in a batch too", async () => {
    const { shrink, hasRun } = project(RISKY);
    expect([(await shrink(["batch", "models"])).stdout, hasRun()]).toEqual([
      expect.stringContaining("--trust"),
      false,
    ]);
    expect((await shrink(["batch", "models", "--trust"])).exitCode).toBe(0);
    expect((await shrink(["--trust", "models/t.mlir"])).exitCode).toBe(0);
  });

  it.each([
    ["y", 0],
    ["", 2],
  ])("is asked about at a terminal, where the answer '%s' gives the status %d", async (answer, status) => {
    const { shrink, hasRun } = project(RISKY);
    const launcher = [
      "python3",
      "-c",
      "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))",
    ];
    const run = shrink(["models/t.mlir"], { launcher, stdin: "pipe" });
    run.stdout.on("data", (chunk) => String(chunk).includes("[y/N]") && run.stdin.write(`${answer}\n`));
    expect([(await run).exitCode, hasRun()]).toEqual([status, status === 0]);
  });

  it("is put to the library's `confirm`", async () => {
    const { dir, hasRun } = project(RISKY);
    const asked = [];
    const options = {
      input: "models/t.mlir",
      iree: "bin",
      cwd: dir,
      confirm: async (text) => !asked.push(text),
    };
    await expect(shrinkAsLibrary(options)).rejects.toThrow("was not run");
    expect([asked, hasRun()]).toEqual([[expect.stringContaining("STRICT=1 iree-compile %s")], false]);
  });
});

it.each([[["t.mlir"]], [["--", "iree-opt", "--run-reproducer", "t.mlir"]]])(
  "does not run a crash reproducer's pass that starts a program, with %j",
  async (args) => {
    const resources =
      '{-#\n  external_resources: {\n    mlir_reproducer: {\n      pipeline: "builtin.module(p{command=mark})"\n    }\n  }\n#-}';
    const { shrink, hasRun } = project({
      "t.mlir": `${MODEL}\n${resources}`,
      "bin/iree-opt": '#!/bin/bash\n[[ $* != *command=* ]] || touch "@WORKSPACE@/ran"',
    });
    expect(await shrink(args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("command=mark"),
    });
    expect(hasRun()).toBe(false);
  },
);

it("does not run the command in a received folder of saved compiles", async () => {
  const { shrink, hasRun, write, path } = project({ "temps/core-input.mlir": MODEL });
  write("temps/iree-compile", '#!/bin/sh\ntouch "@WORKSPACE@/ran"');
  write("temps/core-command-line.txt", "temps/iree-compile - --iree-hal-target-backends=vmvx");
  expect([(await shrink(["temps"])).exitCode, hasRun(), existsSync(path("temps.shrink"))]).toEqual([
    2,
    false,
    false,
  ]);
});

describe("a result folder", () => {
  const OWN = ["-o", "out", "--", "STRICT=1", "bin/iree-compile", "model.mlir"];

  it("needs no consent where it was made, even after a move, and needs it as a copy", async () => {
    const { shrink, hasRun, forget, path } = project();
    await shrink(OWN);
    cpSync(path("out"), path("copy"), { recursive: true, preserveTimestamps: true });
    forget();
    for (const args of [["explain"], ["releases", "--among", "9.9.9"]])
      expect([(await shrink([...args, "copy"])).exitCode, hasRun()]).toEqual([2, false]);
    renameSync(path("out"), path("moved"));
    expect((await shrink(["explain", "moved"])).exitCode).toBe(0);
    expect((await shrink(["explain", "copy", "--trust"])).exitCode).toBe(0);
  });

  it("needs consent once its summary names another command", async () => {
    const { shrink, edit } = project();
    await shrink(OWN);
    edit("out/summary.json", (summary) => ({
      ...summary,
      failures: [{ ...summary.failures[0], laterStages: [["mark"]] }],
    }));
    expect(await shrink(["explain", "out"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("mark"),
    });
  });

  it("is explained without the job that a received folder names", async () => {
    const { shrink, hasRun, edit, path } = project();
    const env = { LAX: "1" };
    await shrink(["-o", "out", "--", "iree-compile", "model.mlir"], { env });
    cpSync(path("out"), path("copy"), { recursive: true });
    edit("copy/.mlir-shrink/job.json", (job) => ({
      ...job,
      origin: { ...job.origin, command: ["mark model.mlir"] },
    }));
    expect([(await shrink(["explain", "copy"], { env })).exitCode, hasRun()]).toEqual([0, false]);
  });

  it("is known as the user's own without marks, as earlier releases left it, but its copy is not", async () => {
    const { shrink, path } = project();
    await shrink(OWN);
    rmSync(path("out/.mlir-shrink/own.json"));
    cpSync(path("out"), path("copy"), { recursive: true, preserveTimestamps: true });
    expect((await shrink(["explain", "copy"])).exitCode).toBe(2);
    expect((await shrink(["explain", "out"])).exitCode).toBe(0);
  });
});

describe("a baseline that was restored from elsewhere", () => {
  const night = (...options) => [
    "batch",
    "model.mlir",
    ...options,
    "--",
    "STRICT=1",
    "bin/iree-compile",
    "{}",
    "--spec=spec.txt",
  ];

  async function restored() {
    const place = project({ "spec.txt": "", ...standIn(`[[ $* = *spec.txt* ]] || exit 0\n${COMPILER}`) });
    await place.shrink(night("-o", "night"));
    cpSync(place.path("night"), place.path("restored"), { recursive: true });
    return place;
  }

  it("needs no consent for what the jobs run themselves", async () => {
    const { shrink } = await restored();
    const { exitCode, stdout } = await shrink(night("--baseline", "restored", "--json"));
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, { fixed: [], failures: [{ status: "known" }] }]);
  });

  it.each([[{ laterStages: [["mark"]] }], [{ compile: ["--load=x.so"] }], [{ run: [] }]])(
    "needs consent for %j",
    async (change) => {
      const { shrink, edit, forget, hasRun } = await restored();
      edit("restored/summary.json", (summary) => ({
        ...summary,
        failures: [{ ...summary.failures[0], ...change }],
      }));
      forget();
      expect([(await shrink(night("--baseline", "restored"))).exitCode, hasRun()]).toEqual([2, false]);
    },
  );
});
