import { copyFileSync, existsSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { expect, it } from "vitest";
import { runProcess } from "../../src/system/process.ts";
import { withScope } from "../../src/system/scope.ts";
import { workspace } from "../support/workspace.ts";

const LARGE = "x".repeat(300_000);
const MANY = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`project/a-${i}.txt`, `${i}`]));

/** Runs a line of shell in the mirror of `project/`. */
const inMirror = ({ path }, line, prepare = () => undefined) =>
  withScope({}, async ({ mirror, signal }) => {
    prepare(mirror);
    const cwd = mirror.pathOf(path("project"));
    let starts = 0;
    const { output } = await mirror.run(signal, (stop) => {
      starts++;
      return runProcess("/bin/sh", ["-c", line], { cwd, signal: stop });
    });
    return { output: output.trim(), starts, read: mirror.filesRead() };
  });

it.each([
  ["a file among many", { ...MANY, "project/z.o": "ok" }, "cat z.o", "ok"],
  ["a large file", { "project/w.bin": LARGE }, "wc -c < w.bin", "300000"],
  ["a file above the folder", { "project/m": "", "kernel.o": "ok" }, "cat ../kernel.o", "ok"],
  ["a file deep in another folder", { "project/m": "", "a/b/c/d": "ok" }, "cat ../a/b/c/d", "ok"],
  ["a file that it only looks for", { "project/w.bin": LARGE }, "[ -f w.bin ] && echo ok", "ok"],
  ["files that it searches for", { "project/a/b/w.bin": LARGE }, "find . -type f -size +100k", "./a/b/w.bin"],
  ["the contents of what it finds", { "project/a/w": `${LARGE}needle` }, "grep -rl needle .", "./a/w"],
  ["a script in a subfolder", { "project/t/run": "#!/bin/sh\necho ok" }, "t/run", "ok"],
])("lets a tool read %s", async (_, files, line, output) => {
  expect((await inMirror(workspace(files), line)).output).toBe(output);
});

it("changes nothing, however a tool writes", async () => {
  const files = { "project/a": "1", "project/big": LARGE, "project/out/b": "2", up: "3", "store/c": "4" };
  const place = workspace(files);
  symlinkSync(place.path("store"), place.path("project/linked"));
  const line =
    "echo x >a; echo x >>big; echo x >../up; echo x >linked/c; rm -r out; echo x >new; cat ../store/c";
  expect((await inMirror(place, line)).output).toBe("x");
  expect(Object.fromEntries(Object.keys(files).map((name) => [name, place.read(name)]))).toEqual(files);
  expect(existsSync(place.path("project/new"))).toBe(false);
});

it("runs a native program, and does not overwrite one that it has read", async () => {
  const place = workspace();
  mkdirSync(place.path("project/build"), { recursive: true });
  for (const name of ["tool", "model"]) copyFileSync("/bin/echo", place.path("project/build", name));
  const { output } = await inMirror(
    place,
    "build/model > /dev/null && build/tool ok > build/model; cat build/model",
  );
  expect([output, statSync(place.path("project/build/model")).size]).toEqual([
    "ok",
    statSync("/bin/echo").size,
  ]);
});

it("copies only what is used, and starts a tool once if that is all small and at hand", async () => {
  const place = workspace({ "project/a": "1", "project/b": "2", "project/big": LARGE, "project/sub/c": "3" });
  const { output, starts, read } = await inMirror(place, "cat a; [ -L big ] && [ -L sub ] && echo ok");
  expect([output, starts, read]).toEqual(["1ok", 1, [place.path("project/a")]]);
});

it("stops a slow tool as soon as it has missed a file", async () => {
  const place = workspace({ "project/sub/c": "ok" });
  expect((await inMirror(place, "cat sub/c || sleep 1000")).output).toBe("ok");
});

it("goes by a tool's complaint where the file system records no access times", async () => {
  const place = workspace({ "project/m": "", "lib/kernel.o": "ok" });
  const withoutAccessTimes = ({ placeholders }) =>
    Object.assign(placeholders, { canNoticeUse: false, followedLinks: () => [] });
  expect((await inMirror(place, "cat ../lib/kernel.o", withoutAccessTimes)).output).toBe("ok");
});
