import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { unwrap } from "../../src/input/unwrap.ts";
import { withScope } from "../../src/system/scope.ts";
import { workspace } from "../support/workspace.ts";

const PROGRAM = "func.func @f() {\n  return\n}\n";

const unwrapped = (contents) =>
  withScope({}, async ({ scratch }) => {
    const options = { name: "m.mlir", scratch, notify: () => undefined };
    return readFileSync(await unwrap(workspace({ "m.mlir": contents }).path("m.mlir"), options), "utf8");
  });

it.each([
  ["a byte-order mark", `\uFEFF${PROGRAM}`, PROGRAM],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${PROGRAM}`, "utf16le").swap16(), PROGRAM],
  ["a fence, and keeps the line numbers", `See:\n\`\`\`mlir\n${PROGRAM}\`\`\`\nThanks`, `\n\n${PROGRAM}`],
])("removes %s", async (_, contents, expected) => {
  expect(await unwrapped(contents)).toBe(expected);
});
