import { expect, it, vi } from "vitest";
import { Dispatcher } from "../../src/batch/dispatcher.ts";
import { workspace } from "../support/workspace.ts";

const executorOf = (perform) => ({ slots: async () => 1, perform: vi.fn(perform) });
const tasksIn = (folder) => ["a", "b"].map((id) => ({ id, folder, job: {} }));

it("does again only the tasks that did not finish", async () => {
  const tasks = tasksIn(workspace().dir);
  const executor = executorOf(async ({ id }) => (id === "a" ? { calls: 1 } : { calls: 1, error: "died" }));
  for (let run = 0; run < 2; run++) await new Dispatcher(executor).runAll(tasks, Infinity, () => undefined);
  expect(executor.perform.mock.calls.map(([{ id }]) => id)).toEqual(["a", "b", "b"]);
});

it("gives the time that a quick task leaves to the next", async () => {
  const executor = executorOf(async () => ({ calls: 0 }));
  await new Dispatcher(executor).runAll(
    tasksIn(workspace().dir),
    performance.now() + 3_600_000_000,
    () => undefined,
  );
  expect(executor.perform.mock.calls.map(([task]) => Math.round(task.budgetSeconds / 3600))).toEqual([
    500, 1000,
  ]);
});
