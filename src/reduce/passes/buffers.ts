import { literalOne } from "../../mlir-edit/edits/constants.ts";
import { cut } from "../../mlir-edit/edits/cut.ts";
import { graphOf } from "../../mlir-edit/ir/graph.ts";
import { newOp, type Op, type Program } from "../../mlir-edit/ir/ir.ts";
import { rewrite } from "../../mlir-edit/ir/walk.ts";
import { idsOf, tryEachVariant, type Pass, type PassContext } from "../search/pass.ts";

/**
 * Matches a static memref with the default layout. Group 1 captures its shape and element type together, and group 2
 * the element type alone.
 */
const PLAIN_BUFFER = /^memref<((?:\d+x)*(\w+))>$/;

/**
 * In a program that is executed without inputs, a buffer cannot become a function argument, so the loop that fills it
 * cannot simply be removed. This pass replaces the buffer and that loop with a global that has constant contents.
 */
export const buffers: Pass = {
  name: "buffers",
  description: "put a global with constant contents in place of a buffer and the op that first fills it",
  run: (search, context) =>
    tryEachVariant(
      search,
      (op) =>
        op.name.startsWith("memref.alloc") &&
        op.results.some(({ type }) => context.canBeArgument?.(type) === false)
          ? [context]
          : [],
      asGlobal,
    ),
};

function asGlobal(program: Program, alloc: Op, context: PassContext): Program | undefined {
  const graph = graphOf(program);
  const [buffer] = alloc.results;
  const [, shape, element = ""] = PLAIN_BUFFER.exec(buffer?.type ?? "") ?? [];
  const [user] = buffer ? graph.users(buffer) : [];
  const filler =
    user && [user, ...graph.ancestors(user)].find((op) => graph.block(op) === graph.block(alloc));
  const owner = graph.ownerOf(alloc);
  // Fill the buffer with 3 rather than 1. Other edits replace removed values with the constant 1, and the buffer's
  // contents should differ from those.
  const contents = literalOne(element)?.replace("1", "3");
  if (!buffer || !filler || !owner || contents === undefined) return undefined;

  let name = "buffer";
  while (graph.symbolsNamed(name).length > 0) name += "_";
  const global = newOp("memref.global", {
    properties: [
      { name: "initial_value", value: `dense<${contents}> : tensor<${shape}>` },
      { name: "sym_name", value: `"${name}"` },
      { name: "sym_visibility", value: '"private"' },
      { name: "type", value: buffer.type },
    ],
  });
  const access = newOp("memref.get_global", {
    results: [buffer],
    properties: [{ name: "name", value: `@${name}` }],
  });
  const replaced = rewrite(program, (op) =>
    op.id === alloc.id ? access : op.id === owner.id ? [global, op] : op,
  );
  const frees = graph.users(buffer).filter((op) => op.name === "memref.dealloc");
  return cut(replaced, idsOf([filler, ...frees]), { ...context, cutSupport: true });
}
