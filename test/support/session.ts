import { prepare } from "../../src/input/job.ts";
import { openSession } from "../../src/session/session.ts";
import { withScope } from "../../src/system/scope.ts";
import { haystack } from "./programs.ts";
import { COMMAND, standIn } from "./stand-in.ts";
import { workspace } from "./workspace.ts";

/** Calls `work` with a job and a session in this process, on a stand-in compiler with this `body`. */
export function inSession(body, work, { files = {}, ...given } = {}) {
  const place = workspace({
    "model.mlir": haystack(12, { 3: "bug.a", 8: "bug.b" }),
    ...standIn(body),
    ...files,
  });
  const events = [];
  const options = {
    command: COMMAND.slice(1),
    cwd: place.dir,
    output: "out",
    jobs: 1,
    onEvent: (event) => events.push(event),
    ...given,
  };
  return withScope(options, async (scope) => {
    const job = await prepare(options, scope);
    return work({ ...place, job, events, session: await openSession(job, scope, options) });
  });
}
