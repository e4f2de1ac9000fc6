import { loadThrough } from "../input/load.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { Printer } from "../oracle/printer.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Context } from "../session/context.ts";
import type { Flag } from "../system/flags.ts";
import { runProcess } from "../system/process.ts";
import { isTargetFlag } from "../toolchains/iree/targets.ts";
import { isOptTool } from "../toolchains/tools.ts";
import type { PassContext } from "./search/pass.ts";

export const isEssential = (flag: Flag): boolean =>
  isTargetFlag(flag) || /^(compile-from|compile-mode|allow-unregistered-dialect)$/.test(flag.name);

export async function settingFor(context: Context): Promise<PassContext> {
  const { job, lab } = context;
  if (!isOptTool(job.tool)) return { isEssential };
  const passes = await passesOf(context);
  const opt: PassContext["opt"] = {
    isPass: ({ name }) => passes.has(name),
    async apply(program, flags) {
      const source = fromDocument(print(program, "plain"));
      return (await loadThrough(context, new Printer(lab, job.tool, flags), source)).program;
    },
  };
  return { isEssential, opt };
}

/** In `--help`, passes are the flags that are indented by six spaces. */
async function passesOf({ job, deadline }: Context): Promise<Set<string>> {
  const passes = new Set<string>();
  const onLine = (line: string): void => void passes.add(/^ {6}--([\w-]+)/.exec(line)?.[1] ?? "-");
  await runProcess(job.tool.path, ["--help"], { onLine, signal: deadline, seconds: 30 });
  return passes;
}
