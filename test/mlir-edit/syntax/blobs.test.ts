import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { byteLength, readDocument, writeDocument } from "../../../src/mlir-edit/syntax/blobs.ts";
import { workspace } from "../../support/workspace.ts";

const MIB = 1 << 20;

it("leaves weights on disk, and small constants in the text", async () => {
  const text = `a = "0x${"AB".repeat(2 * MIB)}", b = dense<[${"1.5, ".repeat(9999)}2]>, c = "0x0102" // é`;
  const { path } = workspace({ "in.mlir": text });
  const document = await readDocument(path("in.mlir"));
  expect(document.text).toMatch(/^a = "⟦\d+:\d+⟧", b = dense<⟦\d+:\d+⟧>, c = "0x0102" \/\/ ..$/);
  expect(byteLength(document.text)).toBe(Buffer.byteLength(text));
});

it("writes back the same bytes wherever a literal meets the end of a chunk", async () => {
  const { path, write } = workspace();
  const law = fc.asyncProperty(
    fc.integer({ min: -2200, max: 40 }),
    fc.integer({ min: 1024, max: 3000 }),
    fc.boolean(),
    async (shift, length, closed) => {
      write(
        "in.mlir",
        `${" ".repeat(MIB + shift)}"0x${"F".repeat(length)}${closed ? '" "0x' + "0".repeat(length) + '"' : ""}`,
      );
      const document = await readDocument(path("in.mlir"));
      await writeDocument(path("out.mlir"), document);
      expect(document.text).not.toContain("0x");
      expect(readFileSync(path("out.mlir")).equals(readFileSync(path("in.mlir")))).toBe(true);
    },
  );
  await fc.assert(law, { seed: 1, numRuns: 60 });
});
