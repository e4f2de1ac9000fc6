import { parse } from "../../src/mlir-edit/syntax/parse.ts";
import { print } from "../../src/mlir-edit/syntax/print.ts";
import { PASSES } from "../../src/reduce/passes/index.ts";
import { NO_BLAME } from "../../src/reduce/search/case.ts";
import { runSchedule } from "../../src/reduce/search/schedule.ts";
import { Search } from "../../src/reduce/search/search.ts";

export const textOf = ({ program }) => print(program, "plain").text;

/** Runs the real search with a predicate for an oracle. */
export async function reduceWith(
  text,
  fails,
  {
    passes = PASSES,
    width = 1,
    blameIn = () => NO_BLAME,
    flags = [],
    context = {},
    tolerates,
    onBrokenPass,
  } = {},
) {
  const start = { program: parse({ text }), flags };
  let calls = 0;
  const oracle = async (candidate) => {
    calls++;
    return (await fails(textOf(candidate), candidate))
      ? { kind: "same", blame: blameIn(candidate) }
      : { kind: "passes" };
  };
  const search = new Search(start, blameIn(start), oracle, {
    width: () => width,
    tolerates,
    signal: new AbortController().signal,
  });
  await runSchedule(search, passes, context, { onBrokenPass });
  return { best: search.best, text: textOf(search.best), calls };
}
