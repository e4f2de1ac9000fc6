import { expect, it } from "vitest";
import { inOrder, published } from "../../src/explain/builds.ts";

it("keeps apart two folders of one name, and takes a repeated build once", () => {
  const [bad, good] = ["/bad/build", "/good/build"].map((folder) => ({ name: "build", folder }));
  expect(inOrder([published("3.5.0"), bad, good, bad, published("3.5.0"), published("3.1.0")])).toEqual([
    published("3.1.0"),
    published("3.5.0"),
    { ...bad, name: "build (1)" },
    { ...good, name: "build (2)" },
  ]);
});
