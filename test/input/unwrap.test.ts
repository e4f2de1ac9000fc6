import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { unwrap } from "../../src/input/unwrap.ts";
import { withScope } from "../../src/system/scope.ts";
import { workspace } from "../support/workspace.ts";

const PROGRAM = "func.func @f() {\n  return\n}\n";

const LOG = `m.mlir:1:1: error: no good
func.func @f() {
^
m.mlir:1:1: note: see current operation: 
"func.func"() ({
  "func.return"() : () -> ()
}) : () -> ()
`;

const unwrapped = (contents, name = "m.mlir") =>
  withScope({}, async ({ scratch }) => {
    const options = { name, scratch, notify: () => undefined };
    return readFileSync(await unwrap(workspace({ [name]: contents }).path(name), options), "utf8");
  });

it.each([
  ["a byte-order mark", `\uFEFF${PROGRAM}`, PROGRAM],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${PROGRAM}`, "utf16le").swap16(), PROGRAM],
  ["a fence, and keeps the line numbers", `See:\n\`\`\`mlir\n${PROGRAM}\`\`\`\nThanks`, `\n\n${PROGRAM}`],
  ["a log after the program", PROGRAM + LOG, PROGRAM],
  ["a page's text on both sides", `Raw (1\n${PROGRAM}Raw\n${LOG}Footer (c`, `\n${PROGRAM}`],
  ["a log before the program", `${LOG}Steps\n${PROGRAM}Version 3`, "\n".repeat(8) + PROGRAM],
  ["a fenced log", `~~~\n${PROGRAM}~~~\n~~~\n${LOG}~~~\n`, `\n${PROGRAM}`],
  ["nothing for an error in a comment", `// a: error: b\n${PROGRAM}`, `// a: error: b\n${PROGRAM}`],
])("removes %s", async (_, contents, expected) => {
  expect(await unwrapped(contents)).toBe(expected);
});

it.each([
  ["failure.txt", LOG, "is a log"],
  ["export.py", `text = """\n${PROGRAM}"""\n`, "is not MLIR"],
  ["config.json", '{ "layers": 12 }', "is not MLIR"],
  ["page.txt", `One\n${PROGRAM}Two\n${PROGRAM}`, "holds 2 programs"],
])("refuses %s", async (name, contents, message) => {
  await expect(unwrapped(contents, name)).rejects.toThrow(message);
});
