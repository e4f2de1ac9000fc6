import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { needsRedis } from "../support/needs.ts";
import { standIn } from "../support/stand-in.ts";
import { BATCH_COMMAND, EXPECTED_BUGS, groupsIn, suite } from "../support/suite.ts";
import { until } from "../support/workspace.ts";

async function startServer(program, cwd) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const server = execa(program, ["--port", `${port}`, "--bind", "127.0.0.1", "--save", ""], {
    cwd,
    reject: false,
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  let log = "";
  server.stdout.on("data", (chunk) => (log += chunk));
  await until(() => log.includes("Ready to accept"));
  return { url: `redis://127.0.0.1:${port}`, server };
}

it("gets every result exactly once when a worker is killed in mid-job", async (context) => {
  const program = needsRedis(context);
  const { shrink, result, path, dir } = suite('[ -n "$DOOMED" ] && { touch "$here/stuck"; sleep 1000; }');
  const queue = ["--queue", (await startServer(program, dir)).url];
  const doomed = shrink(["worker", ...queue, "--lease", "2s"], { env: { DOOMED: "1" } });
  const batch = shrink(["batch", "models", "-o", "out", ...queue, ...BATCH_COMMAND]);
  await until(() => existsSync(path("bin/stuck")));
  const survivor = shrink(["worker", ...queue, "--lease", "2s"]);
  doomed.kill("SIGKILL");

  expect((await batch).exitCode).toBe(0);
  survivor.kill("SIGINT");
  const summary = result();
  expect([groupsIn(summary), summary.complete, summary.reductions]).toEqual([EXPECTED_BUGS, true, 5]);
  const tried = (await survivor).stderr.match(/^\S+(?=: trying)/gm);
  expect(tried.sort()).toEqual(summary.jobs.map(({ name }) => name));
});

it("has a worker refuse a job that wants another version", async (context) => {
  const program = needsRedis(context);
  const { shrink, write, read, dir } = suite();
  write("other/iree-compile", standIn("")["bin/iree-compile"].replace("9.9.9", "1.0.0"));
  const queue = ["--queue", (await startServer(program, dir)).url];
  const worker = shrink(["worker", ...queue, "--iree", "other", "--lease", "2s"]);
  const { exitCode } = await shrink(["batch", "models/b.mlir", "-o", "out", ...queue, ...BATCH_COMMAND]);
  worker.kill("SIGINT");
  await worker;
  expect([exitCode, JSON.parse(read("out/summary.json")).jobs[0].error]).toEqual([
    1,
    expect.stringContaining("(9.9.9) than the worker's (1.0.0)"),
  ]);
});

it.for([
  ["with a message", undefined, 1, "Lost the queue"],
  ["on SIGTERM", "SIGTERM", 130, "Interrupted"],
])("ends %s when the server is gone", async ([, signal, exitCode, message], context) => {
  const { shrink, dir } = suite();
  const { url, server } = await startServer(needsRedis(context), dir);
  const batch = shrink(["batch", "models", "-o", "out", "--queue", url, ...BATCH_COMMAND]);
  await once(batch.stderr, "data");
  server.kill("SIGKILL");
  await server;
  if (signal) batch.kill(signal);
  expect(await batch).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
});
