import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { CompiledModules } from "../../src/oracle/compiled-modules.ts";
import { workspace } from "../support/workspace.ts";

it("compiles a program once, unless it fails or has long been unused", async () => {
  const { path, tmp } = workspace();
  const [modules, compiled] = [new CompiledModules(tmp), []];
  let runs = 0;
  const moduleOf = async (key) => {
    const output = path(`${runs++}.vmfb`);
    await modules.provide(key, output, async () => {
      compiled.push(key);
      writeFileSync(output, key);
      return { failures: key === "bad" ? [{}] : [] };
    });
    return readFileSync(output, "utf8");
  };
  for (const key of ["a", "b", "a", "bad", "bad"]) expect(await moduleOf(key)).toBe(key);
  expect(compiled).toEqual(["a", "b", "bad", "bad"]);
  for (let i = 0; i < 20; i++) await moduleOf(`other${i}`);
  expect(readdirSync(tmp)).toHaveLength(8);
  expect(await moduleOf("a")).toBe("a");
});
