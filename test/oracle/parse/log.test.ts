import { expect, it } from "vitest";
import { failuresInLog } from "../../../src/oracle/parse/log.ts";
import { workspace } from "../../support/workspace.ts";

const LOG = "Compiling\nmodel.mlir:7:5: error: out of registers\n  %0 = demo.op\n  ^\n";

it.each([
  ["CRLF", LOG.replaceAll("\n", "\r\n")],
  ["bare returns", LOG.replaceAll("\n", "\r")],
  ["no-break spaces", LOG.replaceAll(" ", "\u00A0")],
  ["padding", LOG.replace("registers", "registers\0\0")],
])("reads a log with %s", async (_, text) => {
  expect(await failuresInLog(workspace({ "ci.log": text }).path("ci.log"))).toMatchObject([
    { message: "out of registers", locations: [{ file: "model.mlir", line: 7 }] },
  ]);
});
