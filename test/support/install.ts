import { installRelease } from "../../src/toolchains/iree/install.ts";
import { installPython } from "./python.ts";
import { NEW, OLD } from "./releases.ts";

export default async function install() {
  await Promise.all([
    installPython(),
    ...[OLD, NEW].map((release) => installRelease(release, console.error)),
  ]);
}
