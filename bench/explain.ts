/** What `explain` finds for the corpus's compile failures. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Summary } from "../src/index.ts";
import { table } from "../src/result/render/markdown.ts";
import type { FailureSummary } from "../src/result/summary.ts";
import { ROOT } from "./cases.ts";
import { JOBS, since } from "./measure.ts";
import { median } from "./tables.ts";

/** Without it, the checks on a large model would take several of its compiles. */
const BUDGET = "100s";

export interface Explained {
  name: string;
  failure: FailureSummary;
}

export interface Explaining {
  failures: readonly FailureSummary[];
  seconds: number;
}

/** Runs `explain` on a result folder, with the build in `root`. */
export function explain(folder: string, root = ROOT): Explaining {
  const start = performance.now();
  const words = ["explain", folder, "--json", "--quiet", "-j", `${JOBS}`, "--budget", BUDGET];
  const { stdout } = spawnSync(process.execPath, [join(root, "dist/cli/main.js"), ...words], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", 2],
  });
  return { failures: (JSON.parse(stdout) as Summary).failures, seconds: since(start) };
}

export function explainTable(rows: Explained[]): string {
  const cells = rows.map(({ name, failure: { explanation } }) => {
    const { pass = "-", testedPasses, twin, workarounds = [], seconds } = explanation ?? {};
    const [first] = workarounds;
    const way = first && `\`${first.release ?? first.flags.join(" ")}\` (${first.checkedOn})`;
    return [
      name,
      pass,
      `${testedPasses?.length ?? "-"}`,
      twin ? "yes" : "-",
      way ?? "-",
      `${seconds ?? "-"}`,
    ];
  });
  const all = rows.flatMap(({ failure }) => failure.explanation ?? []);
  const count = (has: (each: (typeof all)[number]) => unknown): number => all.filter(has).length;
  return `${table(["Case", "Pass", "Passes in the test", "Twin", "First workaround (checked on)", "Time (s)"], cells)}

Of ${rows.length} failures, ${count(({ testedPasses }) => testedPasses?.length === 1)} get a one-pass test, ${count(({ twin }) => twin)} a twin, and ${count(({ workarounds }) => workarounds.length)} a workaround. Median time: ${median(all.map(({ seconds }) => seconds)).toFixed(0)} s.`;
}
