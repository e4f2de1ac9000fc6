import { installRelease } from "../../src/toolchains/iree/install.ts";
import { NEW, OLD } from "./releases.ts";

export default async function installReleases() {
  await Promise.all([OLD, NEW].map((release) => installRelease(release, console.error)));
}
