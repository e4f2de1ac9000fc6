import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import type { Consent } from "../input/trust.ts";

/** Returns a function that asks the user whether a command may run, or undefined if there is no terminal. */
export function confirmAtTerminal(signal: AbortSignal): Consent["confirm"] {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  // The tasks of a batch can ask concurrently, and several may ask about the same file. Show one prompt at a time, and
  // reuse the answer to a repeated question.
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
