import { expect, it } from "vitest";
import { issueWithExplanation } from "../../../src/result/render/explanation.ts";
import { duplicatesLink, fileCommand, issueText, titleOf } from "../../../src/result/render/issue.ts";
import { splitWords } from "../../../src/system/shell.ts";
import { failuresOf, failureSummary } from "../../support/failures.ts";
import { pipelineOf } from "../../support/pipelines.ts";

const [failure] = failuresOf("a.mlir:1:1: error: bad layout");
const recipe = { pipeline: pipelineOf("iree-compile --x"), call: [], attachments: new Map() };

it.each([
  [{}, "[vmvx] demo.pack: bad layout"],
  [{ message: "'demo.pack' is\nbad" }, "[vmvx] 'demo.pack' is bad"],
  [{ message: "-:3:3: in function f i32 (ptr, ptr): no SSE" }, "[vmvx] demo.pack: no SSE"],
  [
    { message: "Cannot select: 0x7f4794314638: v8f32 = vselect 0x7f47943145c0, 0x7f4794314458, -:3:3" },
    "[vmvx] demo.pack: Cannot select: v8f32 = vselect",
  ],
  [{ kind: "numerics", message: "result 0 has 3 wrong" }, "[vmvx] demo.pack: wrong values"],
])("titles %j", (fields, title) => {
  expect(titleOf(failureSummary(fields))).toBe(title);
});

it("shows a small program, and points to the zip for one that would not fit", () => {
  const issueFor = (program) =>
    issueText({ summary: failureSummary(), failure, recipe, facts: {} }, { targets: [] }, program, "");
  expect(issueFor("small")).toContain("```mlir\nsmall\n```");
  expect(issueFor("x".repeat(70_000))).toMatch(/^[^]{0,2000}too large to show[^]{0,2000}$/);
});

it("gives a command that runs by itself for a compile that takes too much memory, and the limit", () => {
  const [tooLarge] = failuresOf("", { exceeded: "memory" });
  const reproducer = { summary: failureSummary(), failure: tooLarge, recipe, facts: { maxBytes: 600 << 20 } };
  expect(issueText(reproducer, { targets: [] }, "small", "")).toMatch(
    /```sh\niree-compile .*\n```\n\nIt uses over 600 MB/,
  );
});

it.each([
  ["only the RUN line of a pass test that is the reproducer", "// RUN: opt\nsmall\n", 1],
  ["all of any other", "// RUN: opt\nsmall and lowered\n", 2],
])("shows %s", (_title, passTest, programs) => {
  const summary = failureSummary({ explanation: { conditions: [], workarounds: [] } });
  const issue = issueText({ summary, failure, recipe, facts: {} }, { targets: [] }, "// RUN: x\nsmall\n", "");
  const explained = issueWithExplanation(issue, summary, passTest);
  expect(explained).toContain("// RUN: opt");
  expect(explained.match(/^small/gm)).toHaveLength(programs);
});

it("keeps a compiler's text a single word of the command that files it", () => {
  const command = fileCommand(failureSummary({ message: "it's `bad`; $(no)" }), "issue.md");
  expect(splitWords(command, "")).toContain("[vmvx] demo.pack: it's `bad`; $(no)");
});

it("searches for duplicates by the first words and the op, without numbers", () => {
  const link = duplicatesLink(failureSummary({ message: "uses 4096 bytes of the stack" }));
  expect(new URL(link).searchParams.get("q")).toBe("is:issue uses bytes stack demo.pack");
});

it.each([
  [
    { message: "SIGABRT: LLVM ERROR: Cannot select: 0x388d9670: i64 = vscale Constant:i64<8>, -:1:1" },
    "vscale",
  ],
  [{ message: "the pass was about to call vectorizeNd in a certain function" }, "vectorizeNd"],
  [{ message: "exit status 1" }, "diagnostic"],
])("searches for the distinctive words of %j", (fields, word) => {
  const link = duplicatesLink(failureSummary({ ...fields, op: undefined }));
  expect(new URL(link).searchParams.get("q").split(" ")).toContain(word);
});
