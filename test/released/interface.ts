import { join } from "node:path";
import { execa } from "execa";
import ts from "typescript";

const COMMANDS = ["", "batch", "merge", "worker", "releases", "explain", "passes"];

/** Every name that a program can rely on in the built checkout at `root`. */
export async function interfaceOf(root) {
  const run = async (...args) =>
    (await execa(process.execPath, [join(root, "dist/cli/main.js"), ...args.filter(Boolean)])).stdout;
  const flags = [];
  for (const command of COMMANDS) {
    const options = (await run(command, "--help")).match(/(?<=^ {2})(-\w, )?--[\w-]+( <)?/gm);
    flags.push(...options.map((option) => `${command} ${option.replace("<", "VALUE")}`.trim()));
  }
  return { flags, passes: (await run("passes")).match(/^\S+/gm), ...typesOf(root) };
}

function typesOf(root) {
  const files = ["dist/index.d.ts", "dist/result/batch-summary.d.ts"].map((name) => join(root, name));
  const program = ts.createProgram(files, { strict: true, module: ts.ModuleKind.NodeNext, types: ["node"] });
  const checker = program.getTypeChecker();
  const [library, batch] = files.map((file) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))),
  );

  /** Lines such as `Summary.failures[].ops.after: number`. */
  function fieldsOf(path, type) {
    if (type.isUnion()) return type.types.flatMap((member) => fieldsOf(path, member));
    if (checker.isArrayType(type)) return fieldsOf(`${path}[]`, checker.getTypeArguments(type)[0]);
    if (type.getCallSignatures().length > 0) return [`${path}: function`];
    const isData = type.flags & ts.TypeFlags.Object && !/^(RegExp|AbortSignal)$/.test(type.symbol?.name);
    if (!isData) return [`${path}: ${checker.typeToString(type)}`];
    return type
      .getProperties()
      .flatMap((field) => fieldsOf(`${path}.${field.name}`, checker.getTypeOfSymbol(field)));
  }
  const fields = [...library, ...batch]
    .filter(({ name }) => /^(Shrink(Options|Event)|(Batch)?Summary)$/.test(name))
    .flatMap((symbol) => fieldsOf(symbol.name, checker.getDeclaredTypeOfSymbol(symbol)));
  return { exports: library.map(({ name }) => name).sort(), fields: [...new Set(fields)].sort() };
}
