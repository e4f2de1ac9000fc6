import { expect, it } from "vitest";
import { outputDiffers } from "../../../src/oracle/kinds/miscompile.ts";

it.each([
  ["Memref base@ = 0x55aa rank = 1\n[1, 2]", "Memref base@ = 0x77bb rank = 1\n[1, 2]"],
  ["( 1.00001, nan )", "( 1, nan )"],
])("takes %j for %j", (actual, expected) => {
  expect(outputDiffers(actual, expected)).toBeUndefined();
});

it.each([
  ["1\n1000001", "1\n1000000", "output line 2 is 1000001, not 1000000"],
  ["1.1", "1", "output line 1 is 1.1, not 1"],
  ["1", "1\n2", "output line 2 is nothing, not 2"],
])("tells %j from %j", (actual, expected, message) => {
  expect(outputDiffers(actual, expected).message).toBe(message);
});
