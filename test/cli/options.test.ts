import { Command } from "commander";
import { expect, it } from "vitest";
import { addOptions } from "../../src/cli/options.ts";
import { OPTIONS } from "../../src/options.ts";

function parse(line) {
  const command = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  const read = addOptions(command, OPTIONS);
  command.parse(line.split(" "), { from: "user" });
  return read();
}

it("gives flags the names and values that the library takes", () => {
  expect(parse("--target a,b --target c --timeout 1m30s --max-memory 2G -j 3 --match x+ -o out")).toEqual({
    targets: ["a", "b", "c"],
    timeoutSeconds: 90,
    maxMemoryBytes: 2 ** 31,
    jobs: 3,
    match: /x+/m,
    output: "out",
  });
});

it.each([
  ["-j 1.5", "whole number"],
  ["--rtol tiny", "0 or more"],
  ["--budget soon", "such as 90s"],
  ["--skip dice", "no pass named 'dice'"],
])("refuses %s", (line, message) => {
  expect(() => parse(line)).toThrow(message);
});
