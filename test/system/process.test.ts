import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Pool } from "../../src/system/pool.ts";
import { runProcess } from "../../src/system/process.ts";
import { isRunning, until, workspace } from "../support/workspace.ts";

const sh = (script, options) => runProcess("/bin/sh", ["-c", script], options);

const firstCore = () => /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];

describe("runProcess", () => {
  it("reports the status and both streams", async () => {
    const { exitCode, signal, output } = await sh("echo out; echo err >&2; exit 3");
    expect([exitCode, signal, output.split("\n").sort()]).toEqual([3, undefined, ["", "err", "out"]]);
  });

  it.each(["kill -SEGV $$", "exit 139", "exit 245"])("sees a segmentation fault in '%s'", async (script) => {
    expect((await sh(script)).signal).toBe("SIGSEGV");
  });

  it("kills grandchildren at the time limit", async () => {
    const { exceeded, output } = await sh("sleep 1000 & echo $!; wait", { seconds: 0.3 });
    expect(exceeded).toBe("time");
    await until(() => !isRunning(Number(output)));
  });

  it.runIf(process.platform === "linux")("does not count the wait for a core towards a hang", async () => {
    const spin = "for i in 1 2 3; do (while :; do :; done) & done; while :; do :; done";
    const started = performance.now();
    const { seconds } = await runProcess("/usr/bin/taskset", ["-c", firstCore(), "sh", "-c", spin], {
      seconds: 0.3,
    });
    expect(seconds).toBeGreaterThan(0.3);
    expect(seconds).toBeLessThan((0.75 * (performance.now() - started)) / 1000);
  });

  it("does not take a process for hung when it was we who were busy", async () => {
    const busy = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    expect(await sh("echo now; sleep 0.05", { seconds: 1, onLine: busy })).toMatchObject({
      exitCode: 0,
      exceeded: undefined,
    });
  });

  it.runIf(process.platform === "linux")(
    "stops a process that is idle, and not one that is at work",
    async () => {
      const [idle, busy] = await Promise.all([
        sh("sleep 1000", { idleSeconds: 1 }),
        sh("timeout 2.5 sh -c 'while :; do :; done'", { idleSeconds: 1 }),
      ]);
      expect([idle.exceeded, busy.exceeded]).toEqual(["time", undefined]);
    },
  );

  it("kills what a process leaves behind when it exits", async () => {
    const { exitCode, output } = await sh("sleep 1000 & echo $!");
    expect(exitCode).toBe(0);
    await until(() => !isRunning(Number(output)));
  });

  it("kills the tree on abort, and rejects", async () => {
    const controller = new AbortController();
    let pid;
    const onLine = (line) => ((pid = Number(line)), controller.abort(new Error("enough")));
    await expect(sh("sleep 1000 & echo $!; wait", { signal: controller.signal, onLine })).rejects.toThrow(
      "enough",
    );
    await until(() => !isRunning(pid));
  });

  it("streams every line, but keeps only the ends of a huge output and the start of a huge line", async () => {
    let lines = 0;
    const { output } = await sh("head -c 30000000 /dev/zero | tr '\\0' x; echo; seq 200000", {
      onLine: () => lines++,
    });
    expect(lines).toBe(200_001);
    expect(output.length).toBeLessThan(100_000);
    expect(output).toMatch(/^x+ \[\.\.\.\]\n1\n.*lines left out.*\n200000\n$/s);
  });

  it("passes arguments as they are", async () => {
    const { dir, path } = workspace();
    const { output } = await runProcess("/bin/echo", ["$(touch x); a  b"], { cwd: dir });
    expect([output, existsSync(path("x"))]).toEqual(["$(touch x); a  b\n", false]);
  });

  it("does not take a missing program for a failing one", async () => {
    await expect(runProcess(workspace().path("gone"), [])).rejects.toThrow("is gone");
  });
});

describe("Pool", () => {
  it.each([
    { bytes: 1, most: 4 },
    { bytes: 40, most: 2 },
    { bytes: 500, most: 1 },
  ])("runs $most at once of tasks that take $bytes of 100 bytes", async ({ bytes, most }) => {
    const pool = new Pool(4, 100);
    let running = 0;
    const task = async () => {
      const seen = ++running;
      await new Promise((resolve) => setTimeout(resolve, 5));
      running--;
      return seen;
    };
    expect(Math.max(...(await Promise.all(Array.from({ length: 9 }, () => pool.run(bytes, task)))))).toBe(
      most,
    );
  });
});
