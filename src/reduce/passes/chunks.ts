import type { Pass } from "../search/pass.ts";
import { opCount } from "../search/size.ts";
import { forward } from "./forward.ts";
import { ops } from "./ops.ts";

/** The pass is skipped for programs of up to this many ops, where trying each op separately is cheap enough. */
const MANY = 24;

/**
 * This pass tries deleting ops (`ops`) and then bypassing them (`forward`), in large chunks only. If a failure needs a
 * long chain of ops, the full `ops` pass would waste a test on every link before `forward` could shorten the chain.
 */
export const chunks: Pass = {
  name: "chunks",
  variantOf: [ops.name, forward.name],
  description: "remove or bypass large chunks of ops, before either is tried on small ones",
  async run(search, context) {
    for (const pass of [ops, forward]) {
      if (opCount(search.best) > MANY && !context.singly)
        await pass.run(search, { ...context, maxChunks: 8 });
    }
  },
};
