import type { Program } from "../../mlir-edit/ir/ir.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { which } from "../../system/files.ts";
import { findPython, installFramework, type PythonLookup } from "./environment.ts";
import { FrameworkProcess } from "./framework-process.ts";
import { frameworkOf, type Framework } from "./frameworks.ts";

/** A framework up to this size is installed even if the user has not asked for it. */
const SMALL_MEGABYTES = 300;

/** Finds the frameworks that a run needs, and keeps one process for each. */
export class FrameworkFinder {
  private readonly present = new Map<Framework, Promise<FrameworkProcess | undefined>>();
  private readonly installed = new Map<Framework, Promise<FrameworkProcess | undefined>>();
  private readonly unusable = new Set<Framework>();

  constructor(private readonly lookup: PythonLookup) {
    const { python, cwd } = lookup;
    if (python !== undefined && !which(python, cwd))
      throw new UsageError(`--python ${python} is not a program. Check its path.`);
  }

  /** Returns the process of a framework that the user has asked for, and installs the framework if necessary. */
  async require(framework: Framework): Promise<FrameworkProcess> {
    const { python } = this.lookup;
    const found = await this.find(framework, python === undefined);
    if (found) return found;
    throw new UsageError(
      `${python} lacks ${framework.title}. Run: ${python} -m pip install ${framework.packages.join(" ")}`,
    );
  }

  /**
   * Returns the process of the framework that the program came from, if that is available. The framework is optional
   * here, so a failure to start it only gives a notice.
   */
  async of(program: Program, { isWorthInstalling = false } = {}): Promise<FrameworkProcess | undefined> {
    const { python, scope, notify } = this.lookup;
    const framework = frameworkOf(program);
    if (!framework || this.unusable.has(framework)) return undefined;
    try {
      const mayInstall =
        python === undefined && (isWorthInstalling || framework.megabytes <= SMALL_MEGABYTES);
      const process = await this.find(framework, mayInstall);
      await process?.version();
      return process;
    } catch (error) {
      scope.deadline.throwIfAborted();
      if (!this.unusable.has(framework)) notify(`Going on without ${framework.title}. ${messageOf(error)}`);
      this.unusable.add(framework);
      return undefined;
    }
  }

  /** The machine is searched once. The framework is installed once too, by the first caller that may do so. */
  private async find(framework: Framework, mayInstall: boolean): Promise<FrameworkProcess | undefined> {
    const { lookup, present, installed } = this;
    const open = (python: string | undefined): FrameworkProcess | undefined =>
      python === undefined ? undefined : new FrameworkProcess(framework, python, lookup.scope);
    if (!present.has(framework)) present.set(framework, findPython(framework, lookup).then(open));
    const found = await present.get(framework);
    if (!found && mayInstall && !installed.has(framework))
      installed.set(framework, installFramework(framework, lookup).then(open));
    return found ?? installed.get(framework);
  }
}
