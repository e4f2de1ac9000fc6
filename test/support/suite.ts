import { haystack } from "./programs.ts";
import { standIn } from "./stand-in.ts";
import { workspace } from "./workspace.ts";

export const BATCH_COMMAND = ["--", "bin/iree-compile", "{}", "--iree-hal-target-backends=vmvx"];

/** The compiler has four bugs, two of which give the same text and no location. A file named `fixed` mends the first. */
export const SUITE_COMPILER = `
  has bug.a && [ ! -e "$here/fixed" ] && fail bug.a "cannot lower <b>this</b> | \\\`op\\\` ]]>"
  has bug.b && fail bug.b "bad layout"
  { has bug.c || has bug.d; } && { echo "error: something went wrong" >&2; status=1; }`;

export function suite(body = "") {
  const models = {
    a1: "bug.a",
    a2: "bug.a",
    a3: "bug.a",
    b: "bug.b",
    c1: "bug.c",
    c2: "bug.c",
    d: "bug.d",
    good: "demo.fine",
  };
  const files = Object.entries(models).map(([name, op], i) => [
    `models/${name}.mlir`,
    haystack(8 + i, { 3: op }),
  ]);
  return workspace({ ...Object.fromEntries(files), ...standIn(body + SUITE_COMPILER) });
}

export const EXPECTED_BUGS = [
  ["a1.mlir", "a2.mlir", "a3.mlir"],
  ["c1.mlir", "c2.mlir"],
  ["b.mlir"],
  ["d.mlir"],
];

/** The jobs of each bug, in a fixed order. */
export const groupsIn = ({ failures }) =>
  failures.map(({ jobs }) => jobs).sort((a, b) => b.length - a.length || a[0].localeCompare(b[0]));
