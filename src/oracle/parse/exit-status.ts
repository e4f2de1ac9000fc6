import { clip } from "../../system/text.ts";
import { plainFailure, type FailureData, type ToolOutput } from "../kinds/kind.ts";
import { normalize } from "./normalize.ts";

const CODES =
  "CANCELLED|UNKNOWN|INVALID_ARGUMENT|DEADLINE_EXCEEDED|NOT_FOUND|ALREADY_EXISTS|PERMISSION_DENIED|RESOURCE_EXHAUSTED|" +
  "FAILED_PRECONDITION|ABORTED|OUT_OF_RANGE|UNIMPLEMENTED|INTERNAL|UNAVAILABLE|DATA_LOSS|UNAUTHENTICATED|INCOMPATIBLE";
const STATUS = new RegExp(`(?:^|: )(${CODES})(?:; ([^;\\n]*)|$)`, "m");

/**
 * Parses a runtime status of the form `FILE:LINE: CODE; message; while invoking ...`. The text after the message is
 * left out of the key, because an error on a device is reported by whichever call next waits for the device. The only
 * context that the key keeps is whether the module was still loading.
 */
export function runtimeStatus(output: string): FailureData | undefined {
  const match = STATUS.exec(output);
  if (!match) return undefined;
  const [, code, text = ""] = match;
  const when = /creating (VM|run) context/.test(output) ? " (while loading)" : "";
  const lines = output
    .slice(output.lastIndexOf("\n", match.index) + 1)
    .trim()
    .split("\n");
  return {
    stage: "run",

    key: `${code}; ${normalize(text)}${when}`,
    message: clip(text ? `${code}; ${text}` : `${code}`, 300) + when,

    frames: /[\w.]+:\d+(?=: [A-Z_]{7})/.exec(lines[0] ?? "")?.slice(0, 1),
    details: lines
      .slice(0, 12)
      .map((line) => clip(line, 400))
      .join("\n"),
    locations: [...output.matchAll(/^\s*(?:\[ ?\d+\] bytecode \S+ |at )(.+?):(\d+):\d+/gm)].map(
      ([, file = "", line]) => ({ file, line: Number(line) }),
    ),
  };
}

/**
 * Matches a line that starts an error, such as `JIT session error: ...` or the `ValueError: ...` that ends a traceback.
 */
const ERROR_LINE = /^(?!.*\bwarning\b)\S[^:]*(\b(error|fatal)|Error|Exception)\b[^:]*: *\S/i;

/**
 * Describes the failure of a tool that printed no recognizable message. The first line that reads as an error is taken
 * for the reason, because later ones follow from it. If there is none, the last line is.
 */
export function unexplainedExit({ stage, exitCode, output }: ToolOutput): FailureData {
  const lines = output.trim().split("\n");
  const last = clip(lines.at(-1) ?? "", 300);
  const reason = clip(lines.find((line) => ERROR_LINE.test(line)) ?? last, 300);
  return {
    ...plainFailure(stage, `exit status ${exitCode}${reason && `: ${reason}`}`),
    key: `${exitCode} ${normalize(reason)}`,
    storedKey: reason === last ? undefined : `${exitCode} ${normalize(last)}`,
  };
}
