import { expect, it } from "vitest";
import { observe } from "../../src/find/observe.ts";
import { haystack } from "../support/programs.ts";
import { inSession } from "../support/session.ts";

it("takes a failure on several targets for one", () =>
  inSession(
    'has bug.a && fail bug.a everywhere; [[ $2 = *vmvx ]] && has bug.b && fail bug.b "only here"',
    async ({ job, session }) => {
      const { failures } = await observe(job, session);
      expect(failures.map(({ failure, targets }) => [failure.message, targets])).toEqual([
        ["everywhere", ["llvm-cpu", "vmvx"]],
        ["only here", ["vmvx"]],
      ]);
    },
    { targets: ["llvm-cpu", "vmvx"] },
  ));

it("tries splats for elided weights when they are the only complaint", () =>
  inSession(
    'if grep -q __elided__ "$1"; then fail bug.a "elided attributes cannot be serialized"; else has bug.a && fail bug.a broken; fi',
    async ({ job, session }) => {
      const { failures, input } = await observe(job, session);
      expect([failures[0].failure.message, input.program.text]).toEqual([
        "broken",
        expect.stringContaining("dense<1.0>"),
      ]);
    },
    {
      files: {
        "model.mlir": haystack(1, ["bug.a"]).replace(
          "%arg) :",
          "%arg) {w = dense_resource<__elided__> : tensor<4xf32>} :",
        ),
      },
    },
  ));
