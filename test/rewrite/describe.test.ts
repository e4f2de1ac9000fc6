import { expect, it } from "vitest";
import { diffOf } from "../../src/rewrite/describe.ts";

it("shows a large constant in a diff as an ellipsis, wherever its bytes are stored", () => {
  const [before, after] = [{ text: 'a = "⟦0:900⟧"\n' }, { text: 'b = "⟦0:70⟧"\na = "⟦70:970⟧"\n' }];
  expect(diffOf(before, after)).toBe('+b = "..."');
});
