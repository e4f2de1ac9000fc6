import type { Dialect } from "./dialect.ts";

/** Naming conventions that most dialects share. Matching on them lets ops of unknown dialects be reduced too. */
export const conventions: Dialect = {
  traits: {
    functionLike: [/func$/],
    container: [/\.module$/],
    terminator: [
      /[._](\w*return\w*|yield\w*|terminator|output|condition|end\w*|done|finish|finalize|unreachable|result|exit|rewrite)$/i,
    ],
    fixedName: [/\.(variant|binary|import|named_sequence)$/],
    constant: [/[._](const|constant|literal)(\.|$)/i],
    pure: [/global[._]load|tensor\.load$/],
    opaque: [/\.custom_call$/],
    unverified: [/\.custom_call$/],
    reshape: [/reshape|collapse_shape|expand_shape|flatten|squeeze|\.view$/i],
    takesSettings: [/\.dim$/],
    takesSizes: [/shape|expand|broadcast|empty|alloc|slice|subview|range|split|resize|mask$/i],
    indexing: [/gather|scatter|extract$|dynamic_|embedding|(?<!^linalg\.)index|onehot/i],
    global: [/global/],
    globalStore: [/global[._]store/],
    storesState: [/global[._]store$/, "torch.overwrite.tensor.contents"],
    readsState: [/load|call$/],
    await: [/\.await$/],
    jump: [/\.(br|Branch)$/],
    conditionalJump: [/\.(cond_br|BranchConditional)$/],
    switch: [/\.switch$/],
    loop: [/\.(for|while|Loop)$/],
    conditionalLoop: [/\.(while|while_loop|Loop)$/],
  },
  attributes: { sizes: /^(sizes?|(new_|output_)?shape)$/ },
};
