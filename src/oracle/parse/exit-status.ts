import { clip } from "../../system/text.ts";
import { plainFailure, type FailureData, type ToolOutput } from "../kinds/kind.ts";
import { normalize } from "./normalize.ts";

/** For a tool that fails with no message that we can parse. Its last line is the best guess at the reason. */
export function unexplainedExit({ stage, exitCode, output }: ToolOutput): FailureData {
  const last = clip(output.trim().split("\n").at(-1) ?? "", 300);
  return {
    ...plainFailure(stage, `exit status ${exitCode}${last && `: ${last}`}`),
    key: `${exitCode} ${normalize(last)}`,
  };
}
