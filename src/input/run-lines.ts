/** Reads the commands of a lit test from its RUN lines. */
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { UsageError } from "../system/errors.ts";
import { readHead, which } from "../system/files.ts";
import { parseShellLine, type ShellCommand } from "../system/shell-line.ts";
import { quoteWords } from "../system/shell.ts";
import { decodeText } from "../system/text.ts";
import { chainsOf, type Chain } from "../toolchains/command-line.ts";
import { libraryFolderOf } from "../toolchains/jit-runner.ts";

/** Only this much of a test is read, because RUN lines stand at its top. */
const HEAD_BYTES = 1 << 16;
/**
 * Matches the names of MLIR's tools. A RUN line is used only if it starts with one of them, because a test may also
 * have RUN lines that prepare or tidy up.
 */
export const TAKES_MLIR = /^(iree|mlir)-|-(opt|translate)(-\d+)?$|^firtool$/;

/** Returns the commands in the RUN lines of the file at `path`, with `{}` standing for that file. */
export async function chainsInRunLines(path: string, cwd: string): Promise<Chain[]> {
  const text = decodeText(await readHead(path, HEAD_BYTES)).replace(
    /\\\s*\n\s*\/\/ *(RUN|(RE)?DEFINE):/g,
    " ",
  );
  const defined: [string, string][] = [];
  const commands: ShellCommand[] = [];
  for (const [, directive, body = ""] of text.matchAll(/^\s*\/\/ *(RUN|DEFINE|REDEFINE): *(.*)/gm)) {
    const [, name = "", value = ""] = /^(%\{[\w:-]+\})\s*=\s*(.*)/.exec(body) ?? [];
    if (directive !== "RUN") {
      const known = defined.find(([each]) => each === name);
      if (known) known[1] = value;
      else defined.unshift([name, value]);
      continue;
    }
    const line = defined.reduce((each, [from, to]) => each.replaceAll(from, () => to), body);
    if (line.split(/\s+/).some((word) => TAKES_MLIR.test(word)))
      commands.push(...parseShellLine(substituted(line, path), cwd));
  }
  return chainsOf(commands, cwd).filter(
    ({ commands: [{ program, input }] }) =>
      input === "{}" && TAKES_MLIR.test(program) && !program.includes("/"),
  );
}

function substituted(line: string, path: string): string {
  return line.replace(/%(%|[stSp](?![a-z_])|\{[^}]*\}|[a-z_]+)/g, (whole, name: string) => {
    const plain = { "%": "%", s: "{}", t: "lit-output", S: dirname(path), p: dirname(path) }[name];
    const runner = which("mlir-runner");
    const library = runner && join(libraryFolderOf({ path: runner }), `lib${name}`);
    const value = plain ?? (library && globSync(`${library}.{so,dylib}*`, { absolute: true }).sort()[0]);
    if (!value)
      throw new UsageError(
        `The RUN line uses ${whole}, which only lit's configuration knows. Give the command after '--'.`,
      );
    return quoteWords([value]);
  });
}
