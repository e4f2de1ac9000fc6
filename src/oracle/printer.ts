import { rename } from "node:fs/promises";
import { flag, type Flag } from "../system/flags.ts";
import type { Tool } from "../toolchains/tools.ts";
import type { Outcome } from "./outcome.ts";
import { outputIn, type Runner, type Setup } from "./runner.ts";
import type { Source } from "./source.ts";

/** Never `--mlir-print-local-scope`: it silently leaves out the resources. */
const GENERIC = [flag("mlir-print-op-generic"), flag("mlir-print-debuginfo")];

/** An `opt` tool of the user's toolchain. It knows the dialects, so it does all the verifying and pretty printing. */
export class Printer {
  private readonly lab: Runner;
  private readonly tool: Tool;
  private readonly flags: readonly Flag[];

  constructor(lab: Runner, tool: Tool, flags: readonly Flag[]) {
    this.lab = lab;
    this.tool = tool;
    this.flags = flags;
  }

  async verifies(source: Source, signal?: AbortSignal): Promise<boolean> {
    const { failures } = await this.lab.attempt(this.setup([]), source, { signal, isCheck: true });
    return failures.length === 0;
  }

  /** Writes `path`, which is in the scratch folder, unless the outcome has failures. */
  print(source: Source, form: "generic" | "custom", path: string, signal?: AbortSignal): Promise<Outcome> {
    return this.lab.withProgram(source, signal, async (file, folder) => {
      const outcome = await this.lab.compile(this.setup(form === "generic" ? GENERIC : []), file, folder, {
        signal,
        isCheck: true,
      });
      if (outcome.failures.length === 0) await rename(outputIn(folder), path);
      return outcome;
    });
  }

  /** The same program, printed as it is put in place. One that does not verify stays as it is. */
  inCustomForm(source: Source, signal?: AbortSignal): Source {
    const place = async (folder: string): Promise<string> => {
      const file = await source.place(folder);
      const { failures } = await this.lab.compile(this.setup([]), file, folder, { signal, isCheck: true });
      if (failures.length === 0) await rename(outputIn(folder), file);
      return file;
    };
    return { ...source, place };
  }

  private setup(flags: readonly Flag[]): Setup {
    return { tool: this.tool, flags: [...this.flags, ...flags] };
  }
}
