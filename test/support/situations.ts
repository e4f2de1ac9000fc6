/** One bug, in each of the situations that every feature has to cope with. */
import { haystack } from "./programs.ts";
import { standIn } from "./stand-in.ts";

/** The compiler has `bug.a`, and `bug.b` behind it. It stops at its first error. */
export const BUGS =
  'if has bug.a; then fail bug.a "cannot lower"; elif has bug.b; then fail bug.b "bad layout"; fi';

/** This flag gets a program past every bug of the compiler. */
export const CURE = "--iree-demo-tile=false";

/** This part of a stand-in's body lists the flag of `CURE` in the help, and obeys it. */
export const CURABLE = `
  [ "$1" = --help ] && { echo "  --iree-demo-tile - Switches it"; exit; }
  [[ $* = *${CURE}* ]] && { echo module > "\${@: -1}"; exit; }`;

/** With these variables, `explain` cannot ask a registry for the newest release. */
export const OFFLINE = { PIP_NO_INDEX: "1" };

export const RUNNER_WITHOUT_DEVICE = `#!/bin/sh
echo "runtime/src/iree/hal/driver_registry.c:235: NOT_FOUND; no driver 'vulkan' registered; creating device 'vulkan'" >&2
exit 1
`;

/**
 * The compiler logs each compile of the whole model for vmvx. While a file named `hold` exists, it gets stuck in the
 * first call after one for `bug.a` alone, which is in the middle of the reduction.
 */
const WATCHED = `
  [[ $* = *=vmvx* ]] && cmp -s "$file" "$here/../model.mlir" && echo >> "$here/whole.log"
  if [ -e "$here/hold" ]; then
    [ -e "$here/reduced" ] && { touch "$here/stuck"; sleep 1000; }
    has bug.a && ! has demo.op0 && ! has demo.op1 && ! has bug.b && touch "$here/reduced"
  fi`;

const compiler = (body, helpers = "") => standIn([helpers, CURABLE, WATCHED, body].join("\n"));

/** A stand-in for another tool, which has no version and logs no calls. */
const otherTool = (body) => `#!/bin/bash\nstatus=0\n${body}\nexit $status\n`;

const TARGET = "--iree-hal-target-backends=vmvx";

const TEXT_MODEL = `func.func @main(%arg: tensor<4xf32>) -> tensor<4xf32> {
${["demo.op0", "demo.op1", "bug.a", "demo.op3", "bug.b", "demo.op0"]
  .map((name, i) => `  %${i} = ${name} ${i === 0 ? "%arg" : `%${i - 1}`} : tensor<4xf32>`)
  .join("\n")}
  return %5 : tensor<4xf32>
}
`;

/**
 * What a situation has unless it says otherwise:
 * - `tools` makes the files of a toolchain from its bugs, which are `BUGS`, or none for one that is fixed.
 * - `failure` is what the summary must say of `bug.a`, and `repeats` matches the commands that are filed for it.
 * - `all` has the messages and the remainder that `--all` must give.
 * - `isScript` says that the command is a script, which a batch runs as a wrapper of the compiler.
 */
const USUAL = {
  model: haystack(6, { 2: "bug.a", 4: "bug.b" }),
  files: {},
  tools: (bugs) => compiler(bugs),
  options: [],
  command: (input) => ["bin/iree-compile", input, TARGET],
  isScript: false,
  failure: {},
  repeats: /iree-compile .*--iree-hal-target-backends=vmvx/,
  all: { messages: ["cannot lower", "bad layout"], remainder: "passes" },
};

/** With `--match`, the other failures are only cut out of the way. */
const MATCHED = {
  options: ["--match", "cannot lower"],
  all: { messages: ["cannot lower"], remainder: "passes" },
};

export const SITUATIONS = Object.entries({
  "a variable that the failure needs": {
    tools: (bugs) => compiler(`if [ "$NEW_CODEGEN" = 1 ]; then :\n${bugs}\nfi`),
    command: (input) => ["NEW_CODEGEN=1", ...USUAL.command(input)],
    repeats: /env NEW_CODEGEN=1 iree-compile/,
  },

  "--match for one of two errors": {
    ...MATCHED,
    tools: (bugs) => compiler(`has bug.b && fail bug.b "bad layout"\n${bugs}`),
  },

  "--match for an error that iree-opt has too": {
    ...MATCHED,
    tools: (bugs) => ({
      ...compiler(bugs),
      "bin/iree-opt": standIn(`has bug.a && { :\n${bugs}\n}\n[ $status = 0 ] && cp "$1" "\${@: -1}"`)[
        "bin/iree-compile"
      ],
    }),
  },

  "text with no generic form": {
    model: TEXT_MODEL,
    tools: (bugs) => ({
      ...compiler(
        bugs,
        `has() { grep -qF " $1 " "$file"; }
        fail() { echo "$file:$(grep -nF -m1 " $1 " "$file" | cut -d: -f1):3: error: $2" >&2; status=1; }`,
      ),
      "bin/iree-opt": otherTool(`echo "$1:2:8: error: custom op 'demo.op0' is unknown" >&2; status=1`),
    }),
    all: { messages: ["cannot lower"], remainder: "untried" },
  },

  // The first tool writes no MLIR, so its output cannot take the place of the input.
  "a pipeline whose second tool fails": {
    tools: (bugs) => ({
      ...compiler(`{ printf '\\0'; grep -o '"bug\\.."' "$file"; } > "\${@: -1}"`),
      "bin/demo-translate": otherTool(`code=$(tr -d '\\0' < "$1")
        has() { [[ $code = *"$1"* ]]; }
        fail() { echo "error: $2" >&2; status=1; }
        ${bugs}
        echo done > "\${@: -1}"`),
    }),
    command: (input) => [`bin/iree-compile ${input} ${TARGET} | bin/demo-translate`],
    failure: { laterStages: [["demo-translate"]] },
    repeats: /iree-compile [^]*demo-translate/,
  },

  "a Python script": {
    files: {
      "build.py": `import subprocess, sys\nsubprocess.run(["bin/iree-compile", sys.argv[1], "${TARGET}"], check=True)\n`,
    },
    command: (input) => ["python3", "build.py", input],
    isScript: true,
  },

  // One target fails to compile. The other compiles, and nothing can be run on either.
  "--run auto with no device": {
    tools: (bugs) => ({
      ...compiler(`if [[ $* = *=vmvx* ]]; then :\n${bugs}\nfi`),
      "bin/iree-run-module": RUNNER_WITHOUT_DEVICE,
    }),
    options: ["--run", "auto", "--target", "vmvx", "--target", "vulkan-spirv"],
    failure: { targets: ["vmvx"] },
    all: { ...USUAL.all, remainder: "untried" },
  },
}).map(([name, situation]) => [name, { ...USUAL, ...situation }]);
