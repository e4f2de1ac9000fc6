import { withScope } from "../../src/system/scope.ts";
import { installRelease } from "../../src/toolchains/releases.ts";
import { installPython } from "./python.ts";
import { NEW, OLD } from "./releases.ts";

export default async function install() {
  await withScope({}, (scope) => {
    const context = { scope, notify: console.error };
    return Promise.all([
      installPython(context),
      ...[OLD, NEW].map((release) => installRelease(release, context)),
    ]);
  });
}
