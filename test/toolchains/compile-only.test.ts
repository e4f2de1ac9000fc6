import { expect, it } from "vitest";
import { parseFlags } from "../../src/system/flags.ts";
import { isCompiler, mayRunAnyPass, onlyCompiles } from "../../src/toolchains/compile-only.ts";

const option = (name, more) => ({ name, values: [], passOptions: [], isPass: false, ...more });
const HELP = [
  option("verify-diagnostics", { values: ["all", "only-expected"] }),
  option("canonicalize", { isPass: true, passOptions: [option("region-simplify", { values: ["normal"] })] }),
  option("snapshot-op-locations", { isPass: true, passOptions: [option("filename")] }),
];
const isAllowed = (...words) => onlyCompiles(parseFlags(words)[0], async () => HELP);

it.each([
  "--iree-hal-target-backends=llvm-cpu",
  "--iree-hal-target-device=vulkan[0]",
  "--iree-llvmcpu-target-cpu-features=+avx2,-sse4.1",
  "--iree-opt-level=O3",
  "--compile-to=flow",
  "--any-new-switch",
  "--any-new-number=-1.5e3",
  "--iree-opt-const-eval=false",
  "--verify-diagnostics=only-expected",
  "--split-input-file=// ---",
  "--canonicalize=region-simplify=normal top-down",
  '--pass-pipeline=builtin.module(func.func(canonicalize{ max-iterations=10 region-simplify=normal a={1,2} b="" c= }),cse)',
  "--pass-pipeline=builtin.module(inline{default-pipeline=canonicalize})",
])("allows %s", async (word) => {
  expect(await isAllowed(word)).toBe(true);
});

it.each([
  ["--load-pass-plugin=x.so"],
  ["--load=1"],
  ["--load"],
  ["-shared-libs", "x"],
  ["--iree-load-plugin=a=b"],
  ["--iree-llvmcpu-embedded-linker-path=ld"],
  ["--iree-hal-preprocess-executables-with=true"],
  ["--iree-hal-dump-executable-files-to=out"],
  ["--iree-llvmcpu-target-triple=x;id"],
  ["--iree-llvmcpu-target-cpu=../../x"],
  ["--iree-opt-level", "@more"],
  ["--some-flag-of-a-later-release=word"],
  ["--run-reproducer"],
  ["--a;b"],
  ["other.mlir"],
  ["--snapshot-op-locations=filename=notes"],
  ["--pass-pipeline=builtin.module(snapshot-op-locations{filename=normal})"],
  ["--pass-pipeline=builtin.module(inline{default-pipeline=snapshot-op-locations{filename=notes}})"],
  ["--pass-pipeline=builtin.module(p{command={a=1 id}})"],
  ["--pass-pipeline=builtin.module(p{tool=(id)})"],
  ["--pass-pipeline=builtin.module(p{tool=1,target=x})"],
  ["--iree-preprocessing-pass-pipeline=builtin.module(p{target=`id`})"],
])("does not allow %s %s", async (...words) => {
  expect(await isAllowed(...words)).toBe(false);
});

it("knows compilers only by a bare name", () => {
  const names = [
    "iree-compile",
    "mlir-opt-22",
    "./mlir-opt",
    "/usr/bin/x-opt",
    "mlir-runner",
    "iree-run-mlir",
    "sh",
  ];
  expect(names.filter(isCompiler)).toEqual(["iree-compile", "mlir-opt-22"]);
});

it("sees a transform script that can run any pass, also where its name is disguised", () => {
  const programs = [
    'transform.apply_registered_pass "x"',
    '"transform.apply\\5Fregistered_pass"(%0)',
    "transform.yield",
  ];
  expect(programs.map(mayRunAnyPass)).toEqual([true, true, false]);
});
