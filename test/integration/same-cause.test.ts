import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

const T = "tensor<4xf32>";
const op = (result, name, operands, rest = "") =>
  `${result} = "${name}"(${operands}) ${rest} : (${operands.map(() => T)}) -> ${T}`;

/** The lines come after `padding` healthy ops, take `%x`, and end in `%y`. */
const model = (padding, lines) =>
  haystack(padding, {}).replace(
    / *"func.return"\(%\d+\)/,
    `${lines.join("\n").replaceAll("%x", `%${padding - 1}`)}\n"func.return"(%y)`,
  );

async function reduce(text, body, flags = []) {
  const { shrink, result, read } = workspace({ "model.mlir": text, ...standIn(body) });
  const { stdout } = await shrink(["-o", "out", ...COMMAND, ...flags]);
  const { failures, sideFindings } = result();
  const said = [stdout, failures[0].notes.join(), read("out", failures[0].dir, "issue.md")];
  return { ...failures[0], sideFindings, said, output: read("out", failures[0].dir, "output.txt") };
}

const FILL = op("%f", "demo.fill", ["%x"]);

// In each, the op also fails once its fill is gone, whether or not the input's cause is there.
const TRADES = [
  [
    "an attribute",
    [FILL, op("%y", "bug.a", ["%f"], "{demo.tiles = 9}")],
    'grep -q demo.tiles "$file"',
    "demo.tiles",
  ],
  [
    "a producer",
    [FILL, op("%p", "demo.pack", ["%x"]), op("%y", "bug.a", ["%f", "%p"])],
    "has demo.pack",
    "demo.pack",
  ],
  ["a user", [FILL, op("%b", "bug.a", ["%f"]), op("%y", "demo.pack", ["%b"])], "has demo.pack", "demo.pack"],
  [
    "a region",
    [
      FILL,
      op(
        "%y",
        "scf.execute_region",
        [],
        `({\n${op("%b", "bug.a", ["%f"])}\n"scf.yield"(%b) : (${T}) -> ()\n})`,
      ),
    ],
    "has scf.execute_region",
    "scf.execute_region",
  ],
  ["a flag", [FILL, op("%y", "bug.a", ["%f"])], "[[ $* = *--fuse* ]]", "--fuse"],
];

it.each([3, 150].flatMap((padding) => TRADES.map(([what, ...rest]) => [what, padding, ...rest])))(
  "keeps %s that the failure of the input needs, after %i other ops",
  async (_, padding, lines, cause, kept) => {
    const { text, ops, said } = await reduce(
      model(padding, lines),
      `has bug.a && { ${cause} || ! has demo.fill; } && fail bug.a "too large"`,
      ["--fuse"],
    );
    expect(text).toContain(kept);
    expect(text).toContain("demo.fill");
    expect(ops.after).toBeLessThanOrEqual(4);
    for (const each of said) expect(each).toContain("same message for another reason");
  },
);

it("keeps a result that another target compiles, where it compiled the input", async () => {
  const { opKinds } = await reduce(
    model(3, [FILL, op("%y", "bug.a", ["%f"])]),
    'has bug.a && { [[ $* = *vmvx* ]] || ! has demo.fill; } && fail bug.a "cannot lower"',
  );
  expect(opKinds).toEqual(["demo.fill", "bug.a"]);
});

it("does the same for a target that is not the quickest", async () => {
  const { opKinds } = await reduce(
    model(3, [FILL, op("%y", "bug.a", ["%f"])]),
    `has bug.a && [[ $* != *vulkan* ]] && fail bug.a "cannot lower"
    has bug.a && [[ $* = *vulkan* ]] && ! has demo.fill && fail bug.a "cannot bufferize"`,
  );
  expect(opKinds).toEqual(["demo.fill", "bug.a"]);
});

it("keeps the sizes at which another float type cures the failure", async () => {
  const { text, notes } = await reduce(
    haystack(3, { 1: "bug.a" }).replaceAll("<4x", "<128x"),
    `size=$(grep -om1 '<[0-9]*x' "$file" | head -n1 | tr -dc 0-9)
    has bug.a && { [ $size -lt 16 ] || grep -q xf32 "$file"; } && fail bug.a "cannot distribute"`,
  );
  expect(Number(/<(\d+)xf32/.exec(text)[1])).toBeGreaterThanOrEqual(16);
  expect(notes.join()).toContain("its sizes, at which it compiles in f16");
});

it("keeps the attribute that a hang of the input needs", async () => {
  const { shrink, result } = workspace({
    "model.mlir": model(1, TRADES[0][1]),
    ...standIn('has bug.a && { grep -q demo.tiles "$file" || ! has demo.fill; } && exec sleep 30'),
  });
  await shrink(["-o", "out", "--timeout", "0.5", "--skip", "shapes", ...COMMAND]);
  expect(result().failures[0]).toMatchObject({ kind: "hang", text: expect.stringContaining("demo.tiles") });
});

it("does not take back a chain that was only shortened", async () => {
  const { opKinds, notes } = await reduce(
    haystack(6, { 1: "bug.a", 4: "bug.b" }),
    `has bug.b && has bug.a && ! grep -q 'bb0.*,.*,' "$file" && fail bug.b "no"`,
  );
  expect([opKinds, notes]).toEqual([["bug.a", "bug.b"], []]);
});

it("does not go from too many matches to none, and says that the count has changed", async () => {
  const { opKinds, message, said } = await reduce(
    haystack(12, { 1: "demo.match", 4: "demo.match", 6: "demo.match", 9: "bug.a" }),
    'n=$(grep -c demo.match "$file"); has bug.a && [ $n != 1 ] && fail bug.a "requires one handle (got $n)"',
  );
  expect([opKinds, message]).toEqual([["demo.match", "bug.a"], "requires one handle (got 2)"]);
  for (const each of said) expect(each).toContain("first such error has 3, and this one has 2");
});

it("reports no side finding that needs a dropped flag or attribute", async () => {
  const { sideFindings } = await reduce(
    model(3, [op("%y", "bug.a", ["%x"], "{demo.tiles = 9}")]),
    `has bug.a && if [[ $* != *--chip* ]]; then fail bug.a "which chip?"; elif grep -q demo.tiles "$file"; then fail bug.a "bad"; else fail bug.a "no tiles"; fi`,
    ["--chip"],
  );
  expect(sideFindings).toEqual([]);
});

const SEGV = `segv() {
  [[ $ARGS = *print-ir-before-all* ]] && echo "// -----// IR Dump Before Tile (tile) //----- //"
  echo " #0 0x7f0000004444 (/lib/libc.so.6+0x3c050)"
  for i in {0..9}; do frame=$([ $i -lt \${2:-10} ] && echo $1 || echo a); echo " #$i 0x7f0000100\${frame}1$i bug_$frame"; done
  kill -SEGV $$
} >&2
ARGS=$*`;
const CRASHING = haystack(4, { 1: "bug.a", 2: "bug.b" });

it("takes stacks with nothing in common for two bugs, in one pass too", async () => {
  const { opKinds, output } = await reduce(
    CRASHING,
    `${SEGV}; has bug.a && has bug.b && segv a; has bug.b && segv b`,
  );
  expect([opKinds, output.includes("bug_b")]).toEqual([["bug.a", "bug.b"], false]);
});

it("takes them for one if the input has shown both", async () => {
  const { opKinds } = await reduce(
    CRASHING,
    `${SEGV}
    if has demo.op0 && has demo.op3 && has bug.a && [[ $1 != *model* ]]; then segv b; fi
    has bug.a && has bug.b && segv a; has bug.b && segv b`,
  );
  expect(opKinds).toEqual(["bug.b"]);
});

it("says so where a stack that overlaps has changed", async () => {
  const { opKinds, said } = await reduce(
    CRASHING,
    `${SEGV}; has bug.a && has bug.b && segv a; has bug.b && segv b 7`,
  );
  expect(opKinds).toEqual(["bug.b"]);
  for (const each of said) expect(each).toContain("The stack differs");
});

it.each([
  ["other ops", "bug.b"],
  ["the same ops", "bug.a"],
])("calls a crash with another stack new, on %s", async (_, name) => {
  const { shrink, result, write } = workspace({
    "models/old.mlir": haystack(3, { 1: "bug.a" }),
    ...standIn(`${SEGV}; has ${name} && grep -q f16 "$file" && segv b; has bug.a && segv a`),
  });
  const night = async (output, ...options) =>
    (await shrink(["batch", "models", "-o", output, ...options, ...COMMAND.with(2, "{}")])).exitCode;
  await night("first");
  write("models/new.mlir", haystack(3, { 0: name, 1: "bug.a" }).replaceAll("f32", "f16"));
  expect(await night("second", "--baseline", "first/summary.json")).toBe(4);
  expect(
    result("second")
      .failures.map(({ status, jobs }) => `${status} ${jobs}`)
      .sort(),
  ).toEqual(["known old.mlir", "new new.mlir"]);
  expect(await night("third", "--baseline", "second/summary.json")).toBe(0);
  expect(result("third").reductions).toBe(0);
});
