import { expect, it } from "vitest";
import { highlighted } from "../../src/report/html/highlight.ts";
import { markup } from "../../src/report/html/markup.ts";
import { code, fenced, table } from "../../src/report/markdown.ts";
import { folderName } from "../../src/report/names.ts";
import { withoutLocalPaths } from "../../src/report/privacy.ts";

it("keeps backticks and bars as text in Markdown", () => {
  expect([fenced("a ``` b"), code("`a`"), table(["h"], [["a|b"]])]).toEqual([
    "````text\na ``` b\n````",
    "`` `a` ``",
    "| h |\n| --- |\n| a\\|b |",
  ]);
});

it("keeps tags as text in HTML, also in a program that cannot be lexed", () => {
  expect(markup`<p>${"<b>"}${[markup`<i></i>`]}</p>`.text).toBe("<p>&#60;b&#62;<i></i></p>");
  expect(highlighted('%0 = a.b "<script>').text).not.toContain("<script>");
});

it("cuts local paths down to their last name", () => {
  expect(withoutLocalPaths("/my (work)/a/b.mlir:3 /home/ann/c.py /usr/lib/d.so", ["/my (work)"])).toBe(
    "b.mlir:3 c.py /usr/lib/d.so",
  );
});

it.each([
  [
    { kind: "diagnostic", message: "failed to legalize operation 'a.B'", op: "a.B" },
    "2-llvm-cpu-legalize-a-b",
  ],
  [{ kind: "diagnostic", message: "'a.b' op uses more shared memory" }, "2-llvm-cpu-shared-memory"],
  [{ kind: "crash", message: "crashed with SIGSEGV" }, "2-llvm-cpu-crash-sigsegv"],
  [{ kind: "script", message: "any" }, "2-llvm-cpu"],
])("names the folder of %j", (failure, name) => {
  expect(folderName(1, "llvm-cpu", failure)).toBe(name);
});
