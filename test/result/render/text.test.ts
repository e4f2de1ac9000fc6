import { expect, it } from "vitest";
import { highlighted } from "../../../src/result/render/html/highlight.ts";
import { markup } from "../../../src/result/render/html/markup.ts";
import { code, fenced, table } from "../../../src/result/render/markdown.ts";
import { folderName } from "../../../src/result/names.ts";
import { withoutLocalPaths } from "../../../src/system/local-paths.ts";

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

it.each([
  ["/my (work)/a/b.mlir:3 /home/ann/c.py /usr/lib/d.so /home/ann", "b.mlir:3 c.py d.so ."],
  ["/scratch/acme/m.py:4:1: note: see /home/ann/My Projects/x/m.py:5", "m.py:4:1: note: see m.py:5"],
  ['loc("C:\\\\Users\\\\Ann Lee\\\\m.py":1:2) D:/x/m.py', 'loc("m.py":1:2) m.py'],
  ["~/acme/m.py ../acme/m.py file:///acme/m.py --dir=/acme/lib", "m.py m.py m.py --dir=lib"],
  ["ld -L/acme/lib --path=/acme/a:/home/ann/acme/b", "ld -Llib --path=a:b"],
  ["/a/b.o and /c/d.o: gone", "b.o and d.o: gone"],
])("cuts the local paths in %s down to their last name", (text, expected) => {
  expect(withoutLocalPaths(text, ["/my (work)"])).toBe(expected);
});

it("leaves what only looks like a local path", () => {
  const text = "// see https://iree.dev/guides/x and/or runtime/src/vm.c:3 -o /dev/null /*a*/ 4 / 2 </b></i>";
  expect(withoutLocalPaths(text, [])).toBe(text);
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
  expect(folderName(1, { targets: ["llvm-cpu"], failure: failure })).toBe(name);
});
