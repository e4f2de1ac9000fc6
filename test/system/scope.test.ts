import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { beforeDeadline, unlessAborted, withScope } from "../../src/system/scope.ts";

it("stops and awaits its work, then cleans up, when one part fails", async () => {
  const order = [];
  let root;
  const failing = withScope({}, async (scope) => {
    root = scope.scratch.root;
    scope.defer((error) => void order.push(`cleaned up after ${error.message}`));
    scope.track(once(scope.signal, "abort").then(() => order.push("stopped")));
    throw new Error("a fault");
  });
  await expect(failing).rejects.toThrow("a fault");
  expect([order, existsSync(root)]).toEqual([["stopped", "cleaned up after a fault"], false]);
});

it("gives up work at the deadline, and leaves the other signal for the final check", async () => {
  await withScope({ budgetSeconds: 0.05 }, async (scope) => {
    const endless = () => unlessAborted(new Promise(() => undefined), scope.deadline);
    expect([await beforeDeadline(scope, endless), scope.signal.aborted]).toEqual([undefined, false]);
  });
});
