import type { Alias, Attribute, Block, Id, Op, Program, Resource, Value } from "../ir/ir.ts";
import { aliasesIn } from "../ir/mentions.ts";
import { allOps, walk } from "../ir/walk.ts";
import type { Document } from "./blobs.ts";

/**
 * The ways to print a program:
 * - `as-written` keeps names and locations, and prints unedited text byte for byte.
 * - `plain` renumbers the values and leaves out locations, so that a compiler's error identifies an op by its line.
 */
export type Style = "as-written" | "plain";

export interface Printed extends Document {
  /** Maps each line number to the op that starts on that line. The map is complete only in the plain style. */
  readonly opAtLine: ReadonlyMap<number, Id>;
}

const plainTexts = new WeakMap<Program, Printed>();

export function print(program: Program, style: Style): Printed {
  if (style === "as-written") return render(program, style);
  const printed = plainTexts.get(program) ?? render(program, style);
  plainTexts.set(program, printed);
  return printed;
}

function render(program: Program, style: Style): Printed {
  const { blobFile, text } = program;
  if (style === "as-written" && text !== undefined) return { text, blobFile, opAtLine: new Map() };
  const printer = new Printer(program, style);
  for (const op of program.ops) printer.op(op, "");
  const body = printer.lines.join("\n");

  const aliases = style === "plain" ? aliasesIn(body, program.aliases) : program.aliases;
  const definitions = (chosen: Alias[]): string =>
    chosen.map(({ name, value }) => `${name} = ${value}\n`).join("");
  const head = definitions(aliases.filter((alias) => !alias.trailing));
  const tail = definitions(aliases.filter((alias) => alias.trailing));
  const firstLine = head.split("\n").length;
  return {
    text: `${head}${body}\n${tail}${printResources(program.resources)}`,
    blobFile,
    opAtLine: new Map(printer.starts.map(([line, id]) => [firstLine + line, id])),
  };
}

export function printFunctionType(inputs: readonly string[], results: readonly string[]): string {
  const [only] = results;
  const bare = results.length === 1 && only !== undefined && !only.startsWith("(");
  return `(${inputs.join(", ")}) -> ${bare ? only : `(${results.join(", ")})`}`;
}

class Printer {
  readonly lines: string[] = [];
  readonly starts: [line: number, op: Id][] = [];
  private readonly names = new Map<Id, string>();
  private readonly asWritten: boolean;
  /**
   * The number of line breaks printed so far inside multi-line attributes, which is needed to give each later op its
   * correct line number.
   */
  private extraLines = 0;

  constructor(program: Program, style: Style) {
    this.asWritten = style === "as-written";
    let count = 0;
    const fresh = (): string => `%${this.asWritten ? "fresh" : ""}${count++}`;
    walk(program.ops, (op) => {
      const keepsNames = this.asWritten && hasUsableNames(op.results);
      const stem = keepsNames || op.results.length === 0 ? "" : fresh();
      op.results.forEach((result, i) => {
        const numbered = op.results.length > 1 ? `${stem}#${i}` : stem;
        this.names.set(result.id, keepsNames ? (result.name ?? "") : numbered);
      });
      for (const arg of op.regions.flat().flatMap((block) => block.args)) {
        const written = this.asWritten && !arg.name?.includes("#") ? arg.name : undefined;
        this.names.set(arg.id, written ?? fresh());
      }
    });
  }

  op(op: Op, indent: string): void {
    if (this.asWritten && this.isIntact(op)) return this.line(`${indent}${op.text}`);
    this.starts.push([this.lines.length + this.extraLines, op.id]);
    const operands = op.operands.map((operand) => this.name(operand)).join(", ");
    const successors = op.successors.length > 0 ? `[${op.successors.join(", ")}]` : "";
    const [first] = op.properties;
    const properties = first ? ` <${first.name === "" ? first.value : printDictionary(op.properties)}>` : "";
    const head = `${indent}${this.results(op)}"${op.name}"(${operands})${successors}${properties}`;
    const attributes = op.attributes.length > 0 ? ` ${printDictionary(op.attributes)}` : "";
    const tail = `${attributes} : ${printFunctionType(typeList(op.operands), typeList(op.results))}${this.location(op)}`;
    if (op.regions.length === 0) return this.line(head + tail);
    op.regions.forEach((region, i) => {
      this.line(i === 0 ? `${head} ({` : `${indent}}, {`);
      region.forEach((block, position) => this.block(block, position === 0, indent));
    });
    this.line(`${indent}})${tail}`);
  }

  private block(block: Block, isEntry: boolean, indent: string): void {
    if (!isEntry || block.args.length > 0 || block.ops.length === 0) {
      const args = block.args.map((arg) => `${this.name(arg)}: ${arg.type}${this.location(arg)}`).join(", ");
      const comment = this.asWritten && block.comment ? `  ${block.comment}` : "";
      this.line(`${indent}${block.label}${args && `(${args})`}:${comment}`);
    }
    for (const op of block.ops) this.op(op, `${indent}  `);
  }

  private results({ results }: Op): string {
    const names = results.map((result) => this.name(result));
    if (names.length === 0) return "";
    const stem = names[0]?.endsWith("#0") ? names[0].slice(0, -2) : undefined;
    return `${stem ? `${stem}:${names.length}` : names.join(", ")} = `;
  }

  private name(value: Value): string {
    const name = this.names.get(value.id);
    if (name === undefined) throw new Error(`a value of type ${value.type} is used but not defined`);
    return name;
  }

  private location({ location }: Op | Value): string {
    return this.asWritten && location !== undefined ? ` loc(${location})` : "";
  }

  /**
   * Returns true if the op's source text can be printed as it is: the op is unedited and none of its values was
   * renamed.
   */
  private isIntact(op: Op): boolean {
    const keepsName = (value: Value): boolean => this.names.get(value.id) === value.name;
    return (
      op.text !== undefined &&
      allOps([op]).every((inner) => [...inner.operands, ...inner.results].every(keepsName))
    );
  }

  private line(text: string): void {
    this.lines.push(text);
    if (text.includes("\n")) this.extraLines += text.split("\n").length - 1;
  }
}

/** A name such as `%3#1` can be reused only if all results of its group are still there, in the same order. */
function hasUsableNames(results: readonly Value[]): boolean {
  const stem = results[0]?.name?.split("#")[0];
  return (
    results.every(({ name }) => name !== undefined && !name.includes("#")) ||
    results.every(({ name }, i) => name === `${stem}#${i}`)
  );
}

const typeList = (values: readonly Value[]): string[] => values.map((value) => value.type);

function printDictionary(attributes: readonly Attribute[]): string {
  return `{${attributes.map(({ name, value }) => (value === undefined ? name : `${name} = ${value}`)).join(", ")}}`;
}

function printResources(resources: readonly Resource[]): string {
  if (resources.length === 0) return "";
  const nest = (items: readonly Resource[], level: "section" | "group", indent: string): string =>
    [...new Set(items.map((item) => item[level]))]
      .map((name) => {
        const inside = items.filter((item) => item[level] === name);
        const entries = (): string =>
          inside.map(({ key, value }) => `${indent}  ${key}: ${value}`).join(",\n");
        return `${indent}${name}: {\n${level === "section" ? nest(inside, "group", "    ") : entries()}\n${indent}}`;
      })
      .join(",\n");
  return `\n{-#\n${nest(resources, "section", "  ")}\n#-}\n`;
}
