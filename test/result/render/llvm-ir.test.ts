import { expect, it } from "vitest";
import { redactedIr } from "../../../src/result/render/llvm-ir.ts";
import { withoutLocalPaths } from "../../../src/system/local-paths.ts";

it.each([
  [String.raw`[12 x i8] c"/a/b/m.mlir\00"`, String.raw`[12 x i8] c"m.mlir\00\00\00\00\00\00"`],
  [String.raw`[7 x i8] c"/\C3\A9/ab\00"`, String.raw`[7 x i8] c"ab\00\00\00\00\00"`],
  [String.raw`[6 x i8] c"/a/\C3\A9\00"`, String.raw`[6 x i8] c"\C3\A9\00\00\00\00"`],
  [String.raw`[6 x i8] c"/a/b\01\00"`, String.raw`[6 x i8] c"/a/b\01\00"`],
  ['!DIFile(filename: "/a/b/m.mlir", directory: "")', '!DIFile(filename: "m.mlir", directory: "")'],
  ["; ModuleID = '/a/b/m.ll'", "; ModuleID = 'm.ll'"],
])("takes the paths out of %s, and leaves it valid", (ir, expected) => {
  expect(redactedIr(ir, (text) => withoutLocalPaths(text, []))).toBe(expected);
});
