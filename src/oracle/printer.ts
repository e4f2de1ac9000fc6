import { rename } from "node:fs/promises";
import { join } from "node:path";
import { isFile } from "../system/files.ts";
import { flag, withoutFlags, type Flag } from "../system/flags.ts";
import type { Stage } from "../toolchains/pipeline.ts";
import type { Tool } from "../toolchains/tools.ts";
import { passes } from "./check.ts";
import { withKind, type Failure } from "./failure.ts";
import { plainFailure } from "./kinds/kind.ts";
import { outputIn, type Runner } from "./runner.ts";
import type { Source } from "./source.ts";

/** Never add `--mlir-print-local-scope`: it silently leaves out the resources. */
const FORMS = {
  generic: [flag("mlir-print-op-generic"), flag("mlir-print-debuginfo")],
  custom: [],
  "custom-with-locations": [flag("mlir-print-debuginfo")],
};

/** An `opt` tool of the user's toolchain. It knows the dialects, so it does all the verifying and pretty printing. */
export class Printer {
  constructor(
    private readonly runner: Runner,
    private readonly stage: Stage,
  ) {}

  get tool(): Tool {
    return this.stage.tool;
  }

  verifies(source: Source, signal?: AbortSignal): Promise<boolean> {
    const test = { pipeline: [this.stage], source } as const;
    return passes(this.runner, test, { signal, isUncounted: true });
  }

  /** Whether the program verifies even when ops of unregistered dialects are not allowed. */
  knowsAllOps(source: Source): Promise<boolean> {
    const flags = withoutFlags(this.stage.flags, "allow-unregistered-dialect");
    return new Printer(this.runner, { ...this.stage, flags }).verifies(source);
  }

  /** Returns the path of the printed program, or else why the tool rejects it. */
  async print(
    source: Source,
    form: keyof typeof FORMS,
    signal?: AbortSignal,
  ): Promise<{ path?: string; failures: readonly Failure[] }> {
    const path = join(await this.runner.config.scope.scratch.folder(), `${form}.mlir`);
    const failures = await this.runner.withProgram(source, signal, (file, folder) =>
      this.printTo(path, file, folder, FORMS[form], signal),
    );
    return { path: failures.length === 0 ? path : undefined, failures };
  }

  /**
   * Returns a source that is printed in custom syntax when its file is written. A program that does not verify is left
   * as it is.
   */
  inCustomSyntax(source: Source, signal?: AbortSignal): Source {
    const pathIn = async (folder: string): Promise<string> => {
      const file = await source.pathIn(folder);
      await this.printTo(file, file, folder, [], signal);
      return file;
    };
    return { ...source, pathIn };
  }

  private async printTo(
    path: string,
    file: string,
    folder: string,
    flags: readonly Flag[],
    signal?: AbortSignal,
  ): Promise<readonly Failure[]> {
    const stage = { ...this.stage, flags: [...this.stage.flags, ...flags] };
    const { failures } = await this.runner.runPipeline([stage], file, folder, { signal, isUncounted: true });
    if (failures.length > 0) return failures;
    if (!isFile(outputIn(folder)))
      return withKind("diagnostic", [plainFailure("compile", "it printed no program")]);
    await rename(outputIn(folder), path);
    return [];
  }
}
