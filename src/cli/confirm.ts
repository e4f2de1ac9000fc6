import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import type { Consent } from "../input/trust.ts";

/** Asks the person at the terminal whether a command may run. Undefined if there is no terminal. */
export function confirmAtTerminal(signal: AbortSignal): Consent["confirm"] {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  // The tasks of a batch ask at the same time, and several of them about one file.
  const oneAtATime = pLimit(1);
  const answers = new Map<string, Promise<boolean>>();
  const ask = async (message: string): Promise<boolean> => {
    const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    try {
      const answer = await Promise.race([lines.question(`${message}\nRun it? [y/N] `, { signal }), closed]);
      return /^y(es)?$/i.test(answer.trim());
    } finally {
      lines.close();
    }
  };
  return (message) => {
    const answer = answers.get(message) ?? oneAtATime(ask, message);
    answers.set(message, answer);
    return answer;
  };
}
