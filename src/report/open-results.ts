import { dirname } from "node:path";
import type { Loaded } from "../input/load.ts";
import { printModule } from "../mlir-edit/module.ts";
import type { SideFindings } from "../oracle/side-findings.ts";
import type { Context } from "../session/context.ts";
import { recipeFor, withRunLine } from "../verify/recipe.ts";
import { Results } from "./results.ts";
import type { Summary } from "./summary.ts";

export function openResults(
  { job, lab, scratch, tasks, folder }: Context,
  targets: Summary["targets"],
): Promise<Results> {
  const tools = job.targets.flatMap(({ setup, reference }) => [
    setup.tool,
    setup.runner?.tool,
    reference?.tool,
    reference?.runner?.tool,
  ]);
  return Results.in(folder, {
    targets,
    progress: () => ({ calls: lab.calls, seconds: Math.round(tasks.seconds * 10) / 10 }),
    localFolders: [
      scratch.root,
      job.search.cwd,
      dirname(job.path),
      ...tools.flatMap((tool) => (tool ? [dirname(tool.path)] : [])),
    ],
  });
}

export async function saveSideFindings(
  { job }: Context,
  results: Results,
  findings: SideFindings,
  { style }: Loaded,
): Promise<void> {
  for (const { failure, example } of findings.all) {
    const document = printModule(example.program, style);
    const recipe = recipeFor(
      { setup: { tool: job.tool, flags: example.flags } },
      document.text,
      job.search.cwd,
    );
    await results.addSideFinding(failure, withRunLine(document, recipe));
  }
}
