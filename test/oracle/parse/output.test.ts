import { describe, expect, it, vi } from "vitest";
import { compareFailures, isSameFailure } from "../../../src/oracle/failure.ts";
import { failuresOf } from "../../support/failures.ts";

const compare = (a, b, ending) => compareFailures(failuresOf(a, ending)[0], failuresOf(b, ending)[0]);
const error = (message) => `a.mlir:3:5: error: ${message}`;

describe("diagnostics", () => {
  it("gives follow-on errors and notes to the root error, and ignores warnings", () => {
    const failures = failuresOf(`failed to translate executables
a.mlir:1:1: warning: while creating CPU target
a.mlir:2:1: note: not part of any error
<unknown>:0: error: failed to legalize operation 'vector.insert'
    %0 = demo.op {text = "b.mlir:1:1: error: only a string"}
my dir/a.mlir:7:3: note: called from
loc(callsite("m.py":40:0 at "n.py":5:0)): error: failed to run translation of source executable to target executable`);
    expect(failures).toMatchObject([{ kind: "diagnostic", op: "vector.insert", inCodegen: true }]);
    expect(failures[0].locations.map(({ file, line }) => `${file}:${line}`)).toEqual([
      "my dir/a.mlir:7",
      "m.py:40",
      "n.py:5",
    ]);
  });

  it("knows that a failure in converting the host's code comes after codegen", () => {
    const output = "a.mlir:2:1: error: failed to legalize\na.mlir:1:1: error: conversion to vm.module failed";
    expect(failuresOf(output)).toMatchObject([{ message: "failed to legalize", afterCodegen: true }]);
  });

  it("takes an error on an op around the one that has failed for a follow-on", () => {
    const at = (line, message, op) =>
      `a.mlir:${line}:1: error: ${message}\na.mlir:${line}:1: note: see current operation: ${op}`;
    const holder = (name) => `\n"${name}"() ({\n}) : () -> ()`;
    const output = [
      at(8, "cannot translate", '"demo.cast"() : () -> ()'),
      at(2, "cannot make the kernel", holder("demo.module")),
      at(2, "cannot serialize", holder("demo.module")),
      at(20, "has a bad signature", holder("demo.func")),
    ];
    expect(failuresOf(output.join("\n")).map(({ op }) => op)).toEqual(["demo.cast", "demo.func"]);
  });

  it("takes an error on a function that holds the failed op for a summary, wherever it is located", () => {
    const store = '"demo.store"(%1) : (f32) -> ()';
    const outputWith = (inner) => `a.mlir:4:1: error: cannot store
a.mlir:4:1: note: see current operation: ${store}
a.mlir:5:1: error: 'func.func' op failed its verification
a.mlir:5:1: note: see current operation: 
"func.func"() ({
  ${inner}
}) : () -> ()`;
    expect([store, store.replace("%1", "%2")].map((inner) => failuresOf(outputWith(inner)).length)).toEqual([
      1, 2,
    ]);
  });

  it("takes an unknown tool's first error, and still knows the key of its last line", () => {
    const [failure] = failuresOf(
      "starting\nJIT session error: Symbols not found: [ f ]\nError: Failed on { a, b }",
    );
    expect(failure.message).toBe("exit status 1: JIT session error: Symbols not found: [ f ]");
    expect(isSameFailure({ kind: "diagnostic", key: "1 Error: Failed on { a, b }" }, failure)).toBe(true);
  });

  it("counts repeats of an error once, and different errors apart", () => {
    const limit = (n) =>
      error(`function 'f$async_dispatch_${n}_sort_${n}xf32' uses ${n}000 bytes of shared memory`);
    expect(failuresOf([limit(1), error("something else"), limit(20)].join("\n"))).toHaveLength(2);
  });

  it("stops analysing an error that is repeated for op after op, and still hears what follows", () => {
    const repeats = Array.from({ length: 5000 }, (_, i) => `a.mlir:${i + 1}:5: error: op uses ${i} bytes`);
    const match = vi.spyOn(String.prototype, "match");
    const failures = failuresOf(
      [...repeats, error("failed to translate executables"), error("another")].join("\n"),
    );
    const analysed = match.mock.calls.length;
    match.mockRestore();
    expect(failures).toMatchObject([{ message: "op uses 0 bytes", inCodegen: true }, { message: "another" }]);
    expect(analysed).toBeLessThan(100);
  });

  it("takes a conversion's error for a follow-on of its pattern's error on the same op", () => {
    const note = 'a.mlir:3:5: note: see current operation: %0 = "a.slice"() : () -> i1';
    expect(
      failuresOf(
        [error("dim is not constant"), note, error("failed to legalize operation 'a.slice'"), note].join(
          "\n",
        ),
      ),
    ).toMatchObject([{ message: "dim is not constant (a.slice)" }]);
  });

  it("falls back on a follow-on error, then on the last line", () => {
    expect(failuresOf(error("failed to serialize executables"))[0].message).toBe(
      "failed to serialize executables",
    );
    expect(failuresOf("one\nit broke", { exitCode: 7 })[0].message).toBe("exit status 7: it broke");
  });

  it("finds no failure when the tool succeeds", () => {
    expect(failuresOf(error("recovered from"), { exitCode: 0 })).toEqual([]);
  });

  it.each([
    ["operand #1 does not dominate this use", "operand #12 does not dominate this use"],
    ["bad type 'tensor<4x?x8xf32>' in @main", "bad type 'tensor<f32>' in @other"],
    ["bad type !torch.vtensor<[1,?,3],f32>", "bad type !torch.vtensor<[7],f32>"],
    ["cannot read /tmp/a1/x.o", "cannot read /var/tmp/b2/y.o"],
    [
      `'a.b' is illegal: %18 = "a.b"(%1) : (i1) -> i1`,
      `'a.b' is illegal: %2 = "a.b"(%9, %0) : (f32, f32) -> f32`,
    ],
  ])("takes %j and %j for one bug", (a, b) => {
    expect(compare(error(a), error(b))).toBe("same");
  });

  it.each([
    ["failed to legalize operation 'arith.constant'", "failed to legalize operation 'vector.insert'"],
    ["materialization from ('i64') to ('index')", "materialization from ('i32') to ('index')"],
    ["bad type 'tensor<4xf32>'", "bad type 'tensor<4xf16>'"],
  ])("tells %j from %j", (a, b) => {
    expect(compare(error(a), error(b))).toBe("different");
  });

  it("tells ONNX ops apart, wherever their name is printed", () => {
    const illegal = error("failed to legalize operation 'torch.operator' that was explicitly marked illegal");
    const inNote = (op) =>
      `${illegal}\na.mlir:3:5: note: see current operation: \n%1 = "torch.operator"(%0) <{name = "${op}"}> : (i1) -> i1`;
    const inSource = (op) => `${illegal}\n  %1 = torch.operator "${op}"(%0) : (i1) -> i1\n  ^`;
    const inLine = (op) => `${illegal}: %1 = "torch.operator"(%0) <{name = "${op}"}> : (i1) -> i1`;
    expect([inSource, inLine].map((form) => compare(inNote("onnx.STFT"), form("onnx.STFT")))).toEqual([
      "same",
      "same",
    ]);
    expect(compare(inNote("onnx.STFT"), inNote("onnx.DFT"))).toBe("different");
  });
});

describe("linker errors", () => {
  const link = (...symbols) =>
    symbols
      .map(
        (symbol) =>
          `iree-lld: error: undefined symbol: ${symbol}\n>>> referenced by a.mlir:477\n>>>   /tmp/x.o:(main_dispatch_16_f32)\n`,
      )
      .join("\n") + error("failed to link executable and generate target dylib");

  it("are one failure, with the dispatch and the line that refer to the symbol", () => {
    const failures = failuresOf(link("log10f", "truncf"));
    expect(failures).toMatchObject([
      { kind: "linker", symbols: ["log10f", "truncf"], dispatches: ["main_dispatch_16_f32"] },
    ]);
    expect(failures[0].locations[0]).toEqual({ file: "a.mlir", line: 477 });
  });

  it("are pinned to the first symbol", () => {
    expect(compare(link("log10f", "truncf"), link("expf", "log10f"))).toBe("same");
    expect(compare(link("log10f", "truncf"), link("truncf"))).toBe("different");
  });
});

describe("crashes", () => {
  const segv = { signal: "SIGSEGV" };
  const banner = "Please report issues and include the crash backtrace.";
  const stack = (offsets, page = "7f00aa") =>
    [
      banner,
      ...[1, 2, 3, 4, ...offsets].map(
        (offset, i) =>
          `${i}  ${i === 3 ? "libc.so.6" : "libIREECompiler.so"} 0x0000${page}${String(offset).padStart(6, "0")}`,
      ),
    ].join("\n");
  const deep = [20, 21, 22, 23, 24, 25, 26, 27];

  it("match wherever the library is loaded, with or without symbols", () => {
    const named = [
      banner,
      ...[1, 2, 3, 4, 10, 11, ...deep].map(
        (offset, i) =>
          ` #${i} 0x00007e11bb${String(offset).padStart(6, "0")} ${i === 3 ? "(/lib/libc.so.6+0x3c)" : "mlir::f()"}`,
      ),
    ];
    expect(compare(stack([10, 11, ...deep]), stack([10, 11, ...deep], "7fffcc"), segv)).toBe("same");
    expect(compare(stack([10, 11, ...deep]), named.join("\n"), segv)).toBe("same");
  });

  it("are in doubt when the stacks differ", () => {
    expect(compare(stack([10, 11, ...deep]), stack([12, 13, ...deep]), segv)).toBe("similar-stack");
    expect(compare(stack([10, 11, ...deep]), stack(deep.map((n) => n + 50)), segv)).toBe("unlike");
    const deeper = [...deep, ...deep].map((n, i) => n + 50 + i);
    expect(compare(stack([10, 11, ...deep]), stack([...deeper, 21, 22]), segv)).toBe("other-stack");
    expect(compare(stack([10, 11, ...deep]), stack([...deep.map((n) => n + 50), 27]), segv)).toBe(
      "other-stack",
    );
  });

  it("differ by signal and by assertion", () => {
    const asserting = (text) =>
      `iree-compile: /src/A.cpp:10: void f(): Assertion \`${text}' failed.\n${stack(deep)}`;
    expect(
      compareFailures(failuresOf(stack(deep), segv)[0], failuresOf(stack(deep), { signal: "SIGFPE" })[0]),
    ).toBe("different");
    expect(compare(asserting("a && b"), asserting("c"), { signal: "SIGABRT" })).toBe("different");
  });
});

it("tells runtime errors apart by the line that raises them, not by the call that notices", () => {
  const status = (site, call) =>
    failuresOf(
      `EXEC @main\nc/vm/${site}: OUT_OF_RANGE; out-of-bounds (offset=8); while invoking native function ${call}`,
      { exitCode: 1 },
      "run",
    )[0];
  expect(
    compareFailures(
      status("dispatch.c:26", "hal.fence.await"),
      status("dispatch.c:26", "hal.device.queue.dealloca"),
    ),
  ).toBe("same");
  expect(
    compareFailures(status("dispatch.c:26", "hal.fence.await"), status("buffer.c:33", "hal.fence.await")),
  ).not.toBe("same");
});

describe("the key of a crash", () => {
  const crashOf = (output) => failuresOf(output, { signal: "SIGABRT" })[0];
  const asserting = (file) => `tool: /src/${file}: void f(): Assertion \`ok' failed.`;
  const unreachable = (message, file) => `${message}\nUNREACHABLE executed at /src/${file}!`;
  const sanitized = (name, address = "602") =>
    [
      `==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x${address}0000`,
      "    #0 0x55000a10 in __asan_memcpy (/bin/tool+0xa10)",
      `    #1 0x55000${address} in mlir::${name}(mlir::Value, int) /src/A.cpp:3:9`,
      "    #2 0x55000c30 in bool mlir::run<int>() /src/B.cpp:8:1",
    ].join("\n");

  it.each([
    ["an assertion's file", asserting("A.cpp:1"), asserting("A.cpp:9"), asserting("B.cpp:1")],
    [
      "an UNREACHABLE's file",
      unreachable("bad", "A.cpp:1"),
      unreachable("bad", "A.cpp:2"),
      unreachable("bad", "B.cpp:1"),
    ],
    [
      "an UNREACHABLE's message",
      unreachable("rank 3", "A.cpp:1"),
      unreachable("rank 4", "A.cpp:1"),
      unreachable("type", "A.cpp:1"),
    ],
    ["a sanitizer's top frames", sanitized("fold"), sanitized("fold", "7f1"), sanitized("erase")],
  ])("has %s", (_, first, same, other) => {
    expect([same, other].map((output) => crashOf(output).key === crashOf(first).key)).toEqual([true, false]);
  });

  it("still fits a stored key that lacks the place", () => {
    expect(
      isSameFailure(
        { kind: "crash", key: "SIGABRT Assertion `ok' failed." },
        crashOf(asserting("A.cpp:1")),
        "same-key",
      ),
    ).toBe(true);
  });
});

it("takes any leftover Torch constant for the same failure", () => {
  const [bool, int, op] = ["constant.bool", "constant.int", "aten.any"].map(
    (name) => failuresOf(`<unknown>:0: error: failed to legalize operation 'torch.${name}'`)[0],
  );
  expect([int, op].map((seen) => compareFailures(bool, seen))).toEqual(["same", "different"]);
});
