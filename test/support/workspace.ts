import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { tool } from "./releases.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const corpusInput = (name) => join(ROOT, "bench/corpus", name, "input.mlir");

const commandOf = ([program, ...args]) => [program, args];

/** A folder for one test to run the built command in. The space in its name is on purpose. */
export function workspace(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "shrink-test-"));
  const [dir, tmp] = [join(root, "my work"), join(root, "tmp")];
  const finished = new AbortController();
  for (const folder of [dir, tmp]) mkdirSync(folder);
  onTestFinished(() => {
    finished.abort();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  const path = (...names) => join(dir, ...names);
  const read = (...names) => readFileSync(path(...names), "utf8");
  const write = (name, contents) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    // Tools run in a mirror, so one that reports to the test needs the real folder's path.
    writeFileSync(
      path(name),
      typeof contents === "string" ? contents.replaceAll("@WORKSPACE@", dir) : contents,
    );
    if (String(contents).startsWith("#!")) chmodSync(path(name), 0o755);
  };
  for (const [name, contents] of Object.entries(files)) write(name, contents);

  const shrink = (args, { launcher = [], ...options } = {}) =>
    execa(...commandOf([...launcher, process.execPath, join(ROOT, "dist/cli/main.js"), ...args]), {
      cwd: dir,
      cancelSignal: finished.signal,
      reject: false,
      ...(options.input === undefined && { stdin: "ignore" }),
      ...options,
      env: { TMPDIR: tmp, ...options.env },
    });

  /** The summary in a result folder, with the text of each reproducer. */
  const result = (folder = "out") => {
    const summary = JSON.parse(read(folder, "summary.json"));
    const failures = summary.failures.map((failure) => ({
      ...failure,
      text: read(folder, failure.dir, "repro.mlir"),
    }));
    return { ...summary, failures };
  };

  const runScript = (script, release) => {
    const folders = ["iree-compile", "iree-run-module"].map((name) => dirname(tool(release, name)));
    return execa("bash", [path(script)], {
      reject: false,
      all: true,
      env: { PATH: [...folders, process.env.PATH].join(delimiter) },
    });
  };
  return { dir, tmp, path, read, write, shrink, result, runScript };
}

export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const program = (name) => readFileSync(join(ROOT, "test/e2e/programs", `${name}.mlir`), "utf8");
