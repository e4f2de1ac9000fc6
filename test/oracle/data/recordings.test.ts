import { expect, it, vi } from "vitest";
import { Recordings } from "../../../src/oracle/data/recordings.ts";
import { tensorOf } from "../../../src/tensors/tensor.ts";
import { workspace } from "../../support/workspace.ts";

it.each([[[tensorOf([2, 5], "i8", () => 10), tensorOf([3], "f32", (i) => i / 2)]], [[]]])(
  "gives a later run the outputs that an earlier one recorded",
  async (tensors) => {
    const folder = workspace().path("recordings");
    const run = vi.fn(async () => tensors);
    await new Recordings(folder).remember("key", run);
    expect(await new Recordings(folder).remember("key", run)).toEqual(tensors);
    expect(run).toHaveBeenCalledOnce();
  },
);
