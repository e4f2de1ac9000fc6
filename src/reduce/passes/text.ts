import {
  dropUnusedArguments,
  isBlock,
  patched,
  removeStatements,
  usersIn,
} from "../../mlir-edit/text/edits.ts";
import { Lexer } from "../../mlir-edit/syntax/lexer.ts";
import type { Outline, Statement } from "../../mlir-edit/text/text-module.ts";
import { splitList } from "../../mlir-edit/syntax/parse.ts";
import { editing, sweep, type Edit, type Pass } from "../search/pass.ts";

export const textStatements: Pass<Outline> = {
  name: "text-statements",
  trait: "last-word",
  description: "with no generic form: remove comments, functions, globals, blocks and ops from the text",
  async run(search) {
    await search.tryFirst([editing(withoutComments)]);
    for (let depth = 0; atDepth(search.best.program, depth).length > 0; depth++) {
      await sweep(
        search,
        ({ program }) =>
          atDepth(program, depth)
            .filter(isRemovable)
            .map(({ key }) => key),
        (chunk) => editing((outline) => removeStatements(outline, new Set(chunk))),
      );
    }
    await search.tryFirst([editing(dropUnusedArguments)]);
  },
};

function withoutComments(outline: Outline): Outline {
  const comments = [...outline.text.matchAll(/^[ \t]*(\/\/.*)?\r?\n/gm)];
  return patched(
    outline,
    comments.map(({ index, 0: line }) => ({ start: index, end: index + line.length, text: "" })),
  );
}

const depthOf = ({ parent }: Statement): number => (parent ? 1 + depthOf(parent) : 0);

const atDepth = ({ statements }: Outline, depth: number): Statement[] =>
  statements.filter((statement) => depthOf(statement) === depth);

/** A branch goes by folding, which keeps the blocks in order. A bare return costs nothing and keeps its function valid. */
const isRemovable = ({ name, uses }: Statement): boolean =>
  !uses.some((use) => use.startsWith("^")) && !(/(return|yield)$/.test(name) && uses.length === 0);

export const textBranches: Pass<Outline> = {
  name: "text-branches",
  description: "with no generic form: fold conditional branches and merge blocks",
  async run(search) {
    const edits = (
      change: (outline: Outline, branch: Statement, side: number) => Outline | undefined,
    ): Edit<Outline>[] =>
      search.best.program.statements.flatMap(({ key, uses }) =>
        uses
          .filter((use) => use.startsWith("^"))
          .map((_, side) =>
            editing((outline: Outline) => {
              const branch = outline.statements.find((statement) => statement.key === key);
              return branch && change(outline, branch, side);
            }),
          ),
      );
    await search.tryEach(edits(fold));
    await search.tryEach(edits(merge).reverse());
  },
};

/** `^label` or `^label(%a, %b : i1, i32)` */
function targetsOf({ text }: Outline, { start, end }: Statement): string[] {
  const targets: string[] = [];
  for (const lexer = new Lexer(text.slice(start, end)); !lexer.at("end");) {
    if (lexer.at("label")) targets.push(lexer.takeUntil(() => !lexer.is("(")));
    else lexer.advance();
  }
  return targets;
}

/** Blocks that are no longer reached go too. */
function fold(outline: Outline, branch: Statement, side: number): Outline | undefined {
  const targets = targetsOf(outline, branch);
  if (targets.length < 2 || outline.text[branch.start] === '"') return undefined;
  const jump = `${branch.name.replace(/[^.]*$/, "br")} ${targets[side]}`;
  const folded = patched(outline, [{ ...branch, text: jump }]);
  const blocks = folded.statements.filter(
    (statement) => isBlock(statement) && statement.parent?.children[0] !== statement,
  );
  return removeStatements(folded, new Set(blocks.map(({ key }) => key)));
}

function merge(outline: Outline, jump: Statement): Outline | undefined {
  const { text, statements } = outline;
  const [target, ...others] = targetsOf(outline, jump);
  const block = statements[statements.indexOf(jump) + 1];
  const label = block?.defines[0] ?? "";
  if (
    !target ||
    others.length > 0 ||
    !block ||
    !jump.uses.includes(label) ||
    usersIn(outline)(block, label).length > 1
  )
    return undefined;
  const passed = splitList(/\(([^:]*)/.exec(target)?.[1] ?? "");
  const args = block.defines.slice(1);
  const body = { start: block.children[0]?.start ?? block.end, end: block.parent?.end ?? block.end };
  const renamed = text
    .slice(body.start, body.end)
    .replace(/%[\w$.-]+/g, (name) => passed[args.indexOf(name)] ?? name);
  return patched(outline, [{ start: jump.start, end: body.end, text: renamed }]);
}
