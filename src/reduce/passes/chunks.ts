import type { Pass } from "../search/pass.ts";
import { opCount } from "../search/size.ts";
import { forward } from "./forward.ts";
import { ops } from "./ops.ts";

/** Below this many ops, trying each of them is cheap enough. */
const MANY = 24;

/** If a failure needs a long chain of ops, `ops` would try to cut every link before `forward` got to shorten it. */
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
