import type { Program } from "../mlir-edit/ir/ir.ts";
import { EnvironmentError, UsageError } from "../system/errors.ts";
import { which } from "../system/files.ts";
import type { Scope } from "../system/scope.ts";
import { unlessAborted } from "../system/scope.ts";
import { findPython, installFramework, type PythonLookup } from "./environment.ts";
import { FrameworkProcess } from "./framework-process.ts";
import { frameworkOf, type Framework } from "./frameworks.ts";

/** A framework that is no larger than this is installed without being asked for. */
const SMALL_MEGABYTES = 300;

/** Finds the frameworks that a run needs, and keeps one process for each. */
export class FrameworkFinder {
  private readonly found = new Map<Framework, Promise<FrameworkProcess | undefined>>();

  constructor(
    private readonly lookup: PythonLookup,
    private readonly scope: Scope,
  ) {
    const { python, cwd } = lookup;
    if (python !== undefined && !which(python, cwd))
      throw new UsageError(`--python ${python} is not a program. Check its path.`);
  }

  /** For one that the user has asked for. It is installed if need be. */
  async require(framework: Framework): Promise<FrameworkProcess> {
    const { python } = this.lookup;
    const found = await this.find(framework, python === undefined);
    if (found) return found;
    throw new UsageError(
      `${python} lacks ${framework.title}. Run: ${python} -m pip install ${framework.packages.join(" ")}`,
    );
  }

  /** The program's own framework, if it is at hand. */
  async of(program: Program): Promise<FrameworkProcess | undefined> {
    const framework = frameworkOf(program);
    if (!framework) return undefined;
    try {
      const found = this.find(
        framework,
        this.lookup.python === undefined && framework.megabytes <= SMALL_MEGABYTES,
      );
      await unlessAborted(
        found.then((process) => process?.version()),
        this.scope.deadline,
      );
      return await found;
    } catch (error) {
      // The result is still of use without it, as on a machine with no network.
      if (!(error instanceof EnvironmentError) || this.scope.deadline.aborted) throw error;
      this.found.set(framework, Promise.resolve(undefined));
      this.lookup.notify(`Going on without ${framework.title}. ${error.message}`);
      return undefined;
    }
  }

  private find(framework: Framework, mayInstall: boolean): Promise<FrameworkProcess | undefined> {
    const open = async (): Promise<FrameworkProcess | undefined> => {
      const python =
        (await findPython(framework, this.lookup)) ??
        (mayInstall ? await installFramework(framework, this.lookup) : undefined);
      return python === undefined ? undefined : new FrameworkProcess(framework, python, this.scope);
    };
    const found = this.found.get(framework) ?? open();
    this.found.set(framework, found);
    return found;
  }
}
