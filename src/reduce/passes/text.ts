import { Lexer } from "../../mlir-edit/syntax/lexer.ts";
import { splitList } from "../../mlir-edit/syntax/parse.ts";
import {
  dropUnusedArguments,
  erasing,
  isBlock,
  isTerminator,
  patched,
  removeStatements,
  usersIn,
} from "../../mlir-edit/text/edits.ts";
import type { Statement, TextModule } from "../../mlir-edit/text/text-module.ts";
import { editing, sweepProgram, type Edit, type Pass } from "../search/pass.ts";

export const textStatements: Pass<TextModule> = {
  name: "text-statements",
  scheduling: "removes-single-ops",
  description: "with no generic form: remove comments, functions, globals, blocks and ops from the text",
  async run(search) {
    await search.tryFirst([editing(withoutComments)]);
    for (let depth = 0; atDepth(search.best.program, depth).length > 0; depth++) {
      const keysOf = (module: TextModule): string[] =>
        atDepth(module, depth)
          .filter(isRemovable)
          .map(({ key }) => key);
      await sweepProgram(search, keysOf, removeStatements);
    }
    await search.tryFirst([editing(dropUnusedArguments)]);
  },
};

function withoutComments(module: TextModule): TextModule {
  const comments = [...module.text.matchAll(/^[ \t]*(\/\/.*)?\r?\n/gm)];
  return patched(
    module,
    comments.map(({ index, 0: line }) => ({ start: index, end: index + line.length, text: "" })),
  );
}

const depthOf = ({ parent }: Statement): number => (parent ? 1 + depthOf(parent) : 0);

const atDepth = ({ statements }: TextModule, depth: number): Statement[] =>
  statements.filter((statement) => depthOf(statement) === depth);

/** Branches are left to the `text-branches` pass. A return with no operands is kept, because its function needs it. */
const isRemovable = (statement: Statement): boolean =>
  !statement.uses.some((use) => use.startsWith("^")) &&
  !(isTerminator(statement) && statement.uses.length === 0);

export const textBranches: Pass<TextModule> = {
  name: "text-branches",
  description: "with no generic form: fold conditional branches, and remove or merge blocks",
  async run(search) {
    const edits = (
      change: (module: TextModule, branch: Statement, side: number) => TextModule | undefined,
    ): Edit<TextModule>[] =>
      search.best.program.statements.flatMap(({ key, uses }) =>
        uses
          .filter((use) => use.startsWith("^"))
          .map((_, side) =>
            editing((module: TextModule) => {
              const branch = module.statements.find((statement) => statement.key === key);
              return branch && change(module, branch, side);
            }),
          ),
      );
    await search.tryFirst([editing(withoutUnreachableBlocks)]);
    await search.tryEach(edits(fold));
    await search.tryEach(edits(merge).reverse());
  },
};

/** Returns the text of each target of a branch, such as `^label` or `^label(%a, %b : i1, i32)`. */
function targetsOf({ text }: TextModule, { start, end }: Statement): string[] {
  const targets: string[] = [];
  for (const lexer = new Lexer(text.slice(start, end)); !lexer.at("end");) {
    if (lexer.at("label")) targets.push(lexer.takeUntil(() => !lexer.is("(")));
    else lexer.advance();
  }
  return targets;
}

/** Replaces a conditional branch with a jump to one of its targets, and removes the blocks that become unreachable. */
function fold(module: TextModule, branch: Statement, side: number): TextModule | undefined {
  const targets = targetsOf(module, branch);
  if (targets.length < 2 || module.text[branch.start] === '"') return undefined;
  const jump = `${branch.name.replace(/[^.]*$/, "br")} ${targets[side]}`;
  return withoutUnreachableBlocks(patched(module, [{ ...branch, text: jump }]));
}

/** `removeStatements` keeps every block whose label is still used, so it is given all but the entry blocks. */
function withoutUnreachableBlocks(module: TextModule): TextModule {
  const blocks = module.statements.filter(
    (statement) => isBlock(statement) && statement.parent?.children[0] !== statement,
  );
  return removeStatements(module, new Set(blocks.map(({ key }) => key)));
}

/** Replaces a jump with the ops of its target, wherever that block is, if no other branch leads there. */
function merge(module: TextModule, jump: Statement): TextModule | undefined {
  const { text, statements } = module;
  const [target, ...others] = targetsOf(module, jump);
  const label = jump.uses.find((use) => use.startsWith("^")) ?? "";
  const block = statements.find(
    (each) => each.defines[0] === label && usersIn(module)(each, label).includes(jump),
  );
  if (!target || others.length > 0 || !block?.parent || block === jump.parent) return undefined;
  if (usersIn(module)(block, label).length > 1) return undefined;

  const passed = splitList(/\(([^:]*)/.exec(target)?.[1] ?? "");
  const args = block.defines.slice(1);
  const renamed = (part: string): string =>
    part.replace(/%[\w$.-]+/g, (name) => passed[args.indexOf(name)] ?? name);
  const body = text.slice(block.children[0]?.start ?? block.end, block.end);
  // The block's arguments are visible in every block that it dominates, so they are renamed in the whole region.
  const elsewhere = block.parent.children
    .filter((each) => each !== block)
    .flatMap((each) => (isBlock(each) ? each.children : each))
    .filter((each) => each !== jump)
    .map(({ start, end }) => ({ start, end, text: renamed(text.slice(start, end)) }));
  return patched(module, [{ ...jump, text: renamed(body) }, erasing(text, block), ...elsewhere]);
}
