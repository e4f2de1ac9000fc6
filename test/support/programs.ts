import fc from "fast-check";

const T = "tensor<4xf32>";

/** One function in generic form. Each op takes the result before it, and one from further back. */
export function chain(names, { type = T } = {}) {
  const value = (i) => (i < 0 ? "%arg" : `%${i}`);
  const body = names.map(
    (name, i) => `    %${i} = "${name}"(${value(i - 1)}, ${value(i - 7)}) : (${type}, ${type}) -> ${type}`,
  );
  return `"builtin.module"() ({
  "func.func"() <{function_type = (${type}) -> ${type}, sym_name = "main"}> ({
  ^bb0(%arg: ${type}):
${body.join("\n")}
    "func.return"(${value(names.length - 1)}) : (${type}) -> ()
  }) : () -> ()
}) : () -> ()
`;
}

/** `length` healthy ops, with others planted at these positions. */
export const haystack = (length, planted) =>
  chain(Array.from({ length }, (_, i) => planted[i] ?? `demo.op${i % 5}`));

const TYPES = [T, "tensor<2x?xi32>", "f32", "index", "!torch.list<int>"];
const ATTRIBUTES = [
  "",
  " {unit}",
  ' {text = "a \\22quoted\\22 } > // %x", "odd name" = [1, {b = 2 : i8}]}',
  " {set = affine_set<(d0) : (d0 - 1 >= 0)>, map = #map}",
  " {type = (i32) -> (i1, f32), data = dense<[1, 2]> : tensor<2xi8>}",
];

const { step } = fc.letrec((tie) => ({
  step: fc.record({
    operands: fc.array(fc.nat(), { maxLength: 3 }),
    results: fc.array(fc.constantFrom(...TYPES), { maxLength: 3 }),
    attributes: fc.constantFrom(...ATTRIBUTES),
    name: fc.constantFrom("demo.effect", "stablehlo.pure", "arith.pure", "func.call"),
    body: fc.option(fc.array(tie("step"), { maxLength: 3 }), { freq: 2, maxDepth: 2 }),
  }),
}));

/** Valid generic programs with regions, branches, calls, multiple results and awkward attributes. */
export const anyProgram = fc
  .tuple(
    fc.array(step, { maxLength: 8 }),
    fc.array(step, { maxLength: 4 }),
    fc.array(step, { maxLength: 3 }),
    fc.array(fc.nat(), { maxLength: 3 }),
  )
  .map(([first, second, helper, returned]) => {
    let count = 0;
    const pick = (scope, picks) => picks.map((n) => scope[n % scope.length]);
    const names = (values) => values.map(({ name }) => name).join(", ");
    const types = (values) => values.map(({ type }) => type).join(", ");
    const exit = (name, values) => `"${name}"(${names(values)}) : (${types(values)}) -> ()`;

    const emit = (steps, scope, mayCall) =>
      steps.map(({ operands, results, attributes, name, body }) => {
        const stem = `%v${count++}`;
        if (name === "func.call" && mayCall) {
          const line = `${stem} = "func.call"(${scope[0].name}) <{callee = @helper}> : (${T}) -> ${T}`;
          scope.push({ name: stem, type: T });
          return line;
        }
        const used = pick(scope, operands);
        const inner = [...scope, { name: `${stem}_arg`, type: "f32" }];
        const region = body
          ? ` ({\n^bb0(${stem}_arg: f32):\n${emit(body, inner, mayCall).join("\n")}\n${exit("demo.yield", inner.slice(-1))}\n})`
          : "";
        scope.push(...results.map((type, i) => ({ name: results.length > 1 ? `${stem}#${i}` : stem, type })));
        const defined = ["", `${stem} = `][results.length] ?? `${stem}:${results.length} = `;
        const opName = body ? "torch.region" : name.replace("func.call", "demo.other");
        return `${defined}"${opName}"(${names(used)})${region}${attributes} : (${types(used)}) -> (${results.join(", ")}) // a comment`;
      });

    const scope = [{ name: "%x", type: T }];
    const entry = emit(first, scope, true);
    const branch = `"cf.br"(%x)[^next] : (${T}) -> ()\n^next(%y: ${T}):`;
    if (second.length > 0) scope.push({ name: "%y", type: T });
    const rest = second.length > 0 ? [branch, ...emit(second, scope, true)] : [];
    const results = pick(scope, returned);
    const helperScope = [{ name: "%x", type: T }];
    const helperBody = emit(helper, helperScope, false);
    return `#map = affine_map<(d0) -> (d0)>
"builtin.module"() ({
"func.func"() <{function_type = (${T}) -> (${types(results)}), sym_name = "main"}> ({
^bb0(%x: ${T} loc("a.py":1:2)):
${[...entry, ...rest, exit("func.return", results)].join("\n")}
}) : () -> ()
"func.func"() <{function_type = (${T}) -> ${T}, sym_name = "helper", sym_visibility = "private"}> ({
^bb0(%x: ${T}):
${[...helperBody, exit("func.return", [helperScope.findLast(({ type }) => type === T)])].join("\n")}
}) : () -> ()
}) : () -> ()
`;
  });

/** A module as IREE's later phases have it: executables whose parts share their names, and a caller for each. */
export function manyExecutables(count) {
  const symbol = (op, name, body = "", more = "") =>
    `"${op}"() <{sym_name = "${name}"${more}}> ${body && `({\n${body}\n})`} : () -> ()`;
  const fn = (name, body, more = "") =>
    symbol(
      "func.func",
      name,
      `^bb0(%x: i32):\n${body}\n"func.return"() : () -> ()`,
      `, function_type = (i32) -> ()${more}`,
    );
  const PRIVATE = ', sym_visibility = "private"';
  const each = (make) => Array.from({ length: count }, (_, i) => make(i)).join("\n");
  const variant = (name, i) =>
    symbol(
      "hal.executable.variant",
      name,
      `${symbol("hal.executable.export", `entry_${i}`)}\n"builtin.module"() ({\n${fn(`entry_${i}`, "")}\n${symbol("memref.global", "table")}\n}) : () -> ()`,
    );
  const entryPoints = (i) => ["cpu", "gpu"].map((name) => `@dispatch_${i}::@${name}::@entry_${i}`).join(", ");
  return `"builtin.module"() ({
${each((i) => symbol("hal.executable", `dispatch_${i}`, `${variant("cpu", i)}\n${variant("gpu", i)}`, PRIVATE))}
${each((i) => fn(`layer_${i}`, `"stream.cmd.dispatch"() <{entry_points = [${entryPoints(i)}]}> : () -> ()`, PRIVATE))}
${fn(
  "forward",
  each((i) => `"func.call"(%x) <{callee = @layer_${i}}> : (i32) -> ()`),
)}
}) : () -> ()`;
}
