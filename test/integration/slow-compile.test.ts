import { expect, it } from "vitest";
import { chain } from "../support/programs.ts";
import { OFFLINE } from "../support/situations.ts";
import { COMMAND, standIn } from "../support/stand-in.ts";
import { workspace } from "../support/workspace.ts";

/** The compiler never ends on a size above 8. Its second pass is the one that it is stuck in. */
const STUCK = `
  [ "$1" = --help ] && exit
  announce() { [[ $flags = *print-ir-before-all* ]] && echo "// -----// IR Dump Before P ($1) ('func.func' operation: @main_dispatch_3_sum) //----- //" >&2; }
  flags=$*
  announce demo-quick
  announce demo-unroll
  has bug.a && grep -qE 'tensor<[0-9]{2}' "$file" && sleep 1000`;

it("names the pass and the dispatch that a compile is stuck in, and the sizes that it has timed", async () => {
  const model = chain(["bug.a"], { type: "tensor<64xf32>" });
  const { shrink, result, read } = workspace({ "model.mlir": model, ...standIn(STUCK) });
  await shrink(["-o", "out", "--timeout", "1", "--keep", "shapes", "--explain", ...COMMAND], {
    env: OFFLINE,
  });

  const [{ dir, explanation }] = result().failures;
  expect(explanation).toMatchObject({
    pass: "demo-unroll",
    dispatch: "main_dispatch_3_sum",
    growth: [{ costs: [{ size: 2 }, { size: 4 }, { size: 8 }], stopped: { size: 16 }, inModel: 64 }],
  });
  expect(read("out", dir, "issue.md")).toMatch(
    /Growth:.* at 8, and over 6 s at 16\..* The model's size is 64/,
  );
});
