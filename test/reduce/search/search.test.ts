import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cut } from "../../../src/mlir-edit/edits/cut.ts";
import { graphOf } from "../../../src/mlir-edit/ir/graph.ts";
import { PASSES } from "../../../src/reduce/passes/index.ts";
import { ops } from "../../../src/reduce/passes/ops.ts";
import { editing, idsOf } from "../../../src/reduce/search/pass.ts";
import { opCount } from "../../../src/reduce/search/size.ts";
import { flag } from "../../../src/system/flags.ts";
import { anyProgram, chain, haystack } from "../../support/programs.ts";
import { reduceWith } from "../../support/search.ts";
import { expectWellFormed } from "../../support/well-formed.ts";

const hasAll = (names) => (text) => names.every((name) => text.includes(`"${name}"`));
const plant = (positions) => Object.fromEntries(positions.map((position, i) => [position, `bug.part${i}`]));

describe("the search", () => {
  it("finds a planted minimum within a budget that grows with the logarithm of the size", async () => {
    const law = fc.asyncProperty(
      fc.uniqueArray(fc.nat(999), { minLength: 1, maxLength: 4 }),
      async (positions) => {
        const planted = plant(positions);
        // With every op of its own kind, sampling cannot take the short cut.
        const text = haystack(1000, {
          ...Array.from({ length: 1000 }, (_, i) => `demo.kind${i}`),
          ...planted,
        });
        const { best, calls } = await reduceWith(text, hasAll(Object.values(planted)));
        expect(opCount(best)).toBe(positions.length);
        expect(calls).toBeLessThanOrEqual(10 + 24 * positions.length);
      },
    );
    await fc.assert(law, { seed: 1, numRuns: 15 });
  });

  it("goes straight to an op that the failure points at", async () => {
    const blameIn = ({ program }) => ({
      ops: graphOf(program)
        .ops.filter(({ name }) => name === "bug.part0")
        .map(({ id }) => id),
      words: [],
    });
    const sizes = [];
    await reduceWith(
      haystack(2000, plant([1234])),
      (text, candidate) => sizes.push(opCount(candidate)) && text.includes("bug"),
      { blameIn },
    );
    expect(Math.max(...sizes)).toBe(1);
  });

  it("keeps two ops connected while it removes the chain between them", async () => {
    const connected = (_, { program }) => {
      const graph = graphOf(program);
      const reached = new Set(graph.ops.filter(({ name }) => name === "bug.part0"));
      for (const op of reached)
        for (const user of op.results.flatMap((value) => graph.users(value))) reached.add(user);
      return [...reached].some(({ name }) => name === "bug.part1");
    };
    expect(opCount((await reduceWith(haystack(200, plant([20, 150])), connected)).best)).toBe(2);
  });

  it("gives the same result at any width, whichever verdict comes first", async () => {
    const law = fc.asyncProperty(
      fc.integer({ min: 2, max: 8 }),
      fc.infiniteStream(fc.nat(2)),
      async (width, delays) => {
        // Many programs satisfy this, so any change of order would show.
        const fails = (text) => (text.match(/demo\.op[13]/g) ?? []).length >= 3 && text.length % 3 !== 0;
        const late = (text) =>
          new Promise((resolve) => setTimeout(() => resolve(fails(text)), delays.next().value));
        const text = haystack(60, {});
        expect((await reduceWith(text, late, { width })).text).toBe((await reduceWith(text, fails)).text);
      },
    );
    await fc.assert(law, { seed: 1, numRuns: 8 });
  });

  it("starts on the next passes while a verdict is pending, and stops those tests at the end", async () => {
    const dropping = (name) => ({
      name,
      run: (search) =>
        search.tryFirst([(best) => ({ ...best, flags: best.flags.filter((each) => each.name !== name) })]),
    });
    let [running, most] = [0, 0];
    const slow = async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 5));
      running--;
      return false;
    };
    const names = ["a", "b", "c", "d", "e"];
    const passes = { structure: names.map(dropping), polish: [] };
    await reduceWith(haystack(3, {}), slow, { passes, width: 3, flags: names.map((name) => flag(name)) });
    expect([most, running]).toEqual([3, 0]);
  });

  it("bypasses a long chain that the failure needs before it tries to cut each link", async () => {
    const isOnePiece = (text) => text.includes("function_type = (tensor<4xf32>) -> tensor<4xf32>");
    const fails = (text) => hasAll(["bug.part0", "bug.part1"])(text) && isOnePiece(text);
    const { best, calls } = await reduceWith(haystack(200, plant([0, 199])), fails);
    expect(opCount(best)).toBe(2);
    expect(calls).toBeLessThan(100);
  });

  describe("on a part of a rejected program", () => {
    const needed = Array.from({ length: 8 }, (_, i) => `bug.part${i}`);
    const removing = (...names) => ({
      name: names.join(),
      run: (search) =>
        search.tryFirst([
          editing((program) =>
            cut(program, idsOf(graphOf(program).ops.filter(({ name }) => names.includes(name)))),
          ),
        ]),
    });
    const callsFor = async (...structure) =>
      (
        await reduceWith(chain([...needed, "demo.spare"]), hasAll(needed), {
          passes: { structure, polish: [] },
        })
      ).calls;

    it("spends no call, unless it is much smaller", async () => {
      expect(await callsFor(removing("bug.part0"), removing("bug.part0", "bug.part1"))).toBe(1);
      expect(await callsFor(removing("bug.part0"), removing(...needed.slice(0, 4)))).toBe(2);
    });

    it("still tries each op in the end", async () => {
      const fails = (text) =>
        hasAll(needed.slice(1))(text) && (text.includes(needed[0]) || !text.includes("spare"));
      const structure = [removing("bug.part0"), removing("demo.spare"), ops];
      const { best } = await reduceWith(chain([...needed, "demo.spare"]), fails, {
        passes: { structure, polish: [] },
      });
      expect(opCount(best)).toBe(7);
    });
  });

  it("proposes only well-formed programs, and ends whatever the verdicts", async () => {
    const law = fc.asyncProperty(anyProgram, fc.infiniteStream(fc.nat(5)), async (text, dice) => {
      await reduceWith(text, (_, { program }) => (expectWellFormed(program), dice.next().value === 0));
    });
    await fc.assert(law, { seed: 1, numRuns: 100 });
  });

  it("skips a pass whose error is tolerated, and reports it once", async () => {
    const faulty = { name: "faulty", run: (search) => search.tryEach([() => JSON.parse("{")]) };
    const reported = [];
    const passes = { ...PASSES, structure: [faulty, ...PASSES.structure] };
    const { best } = await reduceWith(haystack(20, plant([7])), hasAll(["bug.part0"]), {
      passes,
      tolerates: () => true,
      onBrokenPass: ({ name }) => reported.push(name),
    });
    expect([opCount(best), reported]).toEqual([1, ["faulty"]]);
  });

  it.each([
    ["in its own turn", {}, 1],
    ["as part of the clean-up", { scheduling: "nearly-always-works" }, 1],
    ["while it is looked ahead to", {}, 3],
  ])("ends with the error that a pass throws %s", async (_, traits, width) => {
    let turns = 0;
    const throwsOnce = { name: "faulty", ...traits, run: async () => turns++ === 0 && JSON.parse("{") };
    const dropsFlags = {
      name: "flags",
      run: (search) => search.tryFirst([(best) => ({ ...best, flags: [] })]),
    };
    const passes = { structure: [dropsFlags], polish: [throwsOnce] };
    const slowlyPasses = () => new Promise((resolve) => setTimeout(resolve, 5, false));
    await expect(
      reduceWith(haystack(3, {}), slowlyPasses, { passes, width, flags: [flag("a")] }),
    ).rejects.toThrow(SyntaxError);
  });

  it("does not blame a pass for an error of the oracle", async () => {
    const broken = () => Promise.reject(new Error("the disk is full"));
    await expect(reduceWith(haystack(20, {}), broken, { tolerates: () => true })).rejects.toThrow(
      "the disk is full",
    );
  });
});
