/**
 * Installs IREE's wheels into the user's cache. The native tools in the wheels need no Python, so no virtual
 * environment is made for them.
 */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../system/errors.ts";
import type { Scope } from "../system/scope.ts";
import { cached, cacheFolder } from "./cache.ts";
import { assertSucceeded, pip, type InstallContext } from "./pip.ts";

export const DEFAULT_RELEASE = "3.14.0";

/** The folders in which wheels keep the native tools. */
export const WHEEL_FOLDERS = ["iree/compiler/_mlir_libs", "iree/_runtime_libs"];

/** The Python versions to try. Releases have wheels for different versions, and all hold the same native tools. */
const WHEEL_PYTHONS = ["3.11", "3.12", "3.10", "3.13"];

const isDated = (release: string): boolean => /^20\d{6}/.test(release);

/** The packages were renamed after the last release that was numbered by its date. */
export const packageOf = (release: string, part: "compiler" | "runtime"): string =>
  isDated(release) ? `iree-${part}` : `iree-base-${part}`;

export const installRelease = (release: string, context: InstallContext): Promise<string> =>
  cached(`iree-${release}`, async (folder) => {
    context.notify(`Installing IREE ${release} into ${cacheFolder()}. This happens once.`);
    await installWheels(release, folder, context);
    // The launchers in `bin` need a Python that has the packages, and would be found before the native tools.
    await rm(join(folder, "bin"), { recursive: true, force: true });
  });

/** Sorts the oldest release first. The releases that are numbered by their date came before 3.0. */
export function compareReleases(a: string, b: string): number {
  // The suffix "z" sorts a release after its nightly builds, such as 3.14.0rc20261001.
  return Number(isDated(b)) - Number(isDated(a)) || `${a}z`.localeCompare(`${b}z`, "en", { numeric: true });
}

export async function listReleases(scope: Scope): Promise<string[]> {
  const releases: string[] = [];
  for (const name of ["iree-compiler", "iree-base-compiler"]) {
    const result = await pip(
      ["index", "versions", name, "--only-binary=:all:", `--python-version=${WHEEL_PYTHONS[0]}`],
      { scope, notify: () => undefined },
    );
    assertSucceeded(result, `list the releases of ${name}`);
    const versions = /Available versions: (.*)/.exec(result.output)?.[1]?.split(", ") ?? [];
    releases.push(...versions.filter((release) => packageOf(release, "compiler") === name));
  }
  return releases.sort(compareReleases);
}

async function installWheels(release: string, folder: string, context: InstallContext): Promise<void> {
  const wanted = (["compiler", "runtime"] as const).map((part) => `${packageOf(release, part)}==${release}`);
  let output = "";
  for (const version of WHEEL_PYTHONS) {
    const options = [
      "--no-deps",
      "--no-compile",
      "--no-user",
      "--only-binary=:all:",
      `--python-version=${version}`,
    ];
    const result = await pip(["install", ...options, "--target", folder, ...wanted], context);
    if (result.exitCode === 0) return;
    output = result.output;
    if (!output.includes("No matching distribution") || output.includes("Retrying"))
      assertSucceeded(result, `install IREE ${release}`);
  }
  const known = /from versions: (.*)\)/.exec(output)?.[1] ?? "none";
  throw new UsageError(`PyPI has no IREE ${release} for this machine. It has: ${known}.`);
}
