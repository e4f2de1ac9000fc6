/** Reads the commands of a lit test from its RUN lines. */
import { delimiter, dirname, join } from "node:path";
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
  const defined: [string, string][] = [];
  const commands: ShellCommand[] = [];
  for (const [directive, body] of directivesIn(decodeText(await readHead(path, HEAD_BYTES)))) {
    const [, name = "", value = ""] = /^(%\{[\w:-]+\})\s*=\s*(.*)/.exec(body) ?? [];
    if (directive !== "RUN") {
      const known = defined.find(([each]) => each === name);
      if (known) known[1] = value;
      else defined.unshift([name, value]);
      continue;
    }
    const line = withoutConditions(
      defined.reduce((each, [from, to]) => each.replaceAll(from, () => to), body),
    );
    if (line.split(/\s+/).some((word) => TAKES_MLIR.test(word)))
      commands.push(...parseShellLine(substituted(line, path), cwd));
  }
  return chainsOf(commands, cwd).filter(
    ({ commands: [{ program, input }] }) =>
      input === "{}" && TAKES_MLIR.test(program) && !program.includes("/"),
  );
}

/** Returns each directive with its text. A text that ends in a backslash goes on in the next directive. */
function directivesIn(text: string): [directive: string, body: string][] {
  const directives: [string, string][] = [];
  for (const [, directive = "", body = ""] of text.matchAll(
    /^\s*\/\/+ *(RUN:|DEFINE:|REDEFINE:|END\.) *(.*?) *$/gm,
  )) {
    if (directive === "END.") break;
    const last = directives.at(-1);
    if (last?.[1].endsWith("\\")) last[1] = `${last[1].slice(0, -1)} ${body}`;
    else directives.push([directive.slice(0, -1), body]);
  }
  return directives;
}

const BRANCH = String.raw`%\{((?:(?!%if\b|%\}).)*)%\}`;
/** Matches an innermost `%if CONDITION %{ ... %} %else %{ ... %}`. */
const CONDITION = new RegExp(String.raw`%if\s+([^%]*?)\s*${BRANCH}(?:\s*%else\s*${BRANCH})?(?!\s*%else)`);

/** Chooses each `%if`'s branch as lit does when no feature is available, because only lit's configuration has them. */
function withoutConditions(line: string): string {
  const chosen = line.replace(
    CONDITION,
    (_, condition: string, then: string, otherwise: string | undefined) =>
      /^(true|!\s*[\w.+=-]+)$/.test(condition) ? then : (otherwise ?? ""),
  );
  return chosen === line ? line : withoutConditions(chosen);
}

/** lit replaces `%t` wherever it stands, so `%t_first` is a temporary file too. A longer name may be a library's. */
const SUBSTITUTION = /%(%|basename_t|\/?[tT]|\/?[sSp](?![a-z])|\{[^}]*\}|[a-z_]+)/g;

function substituted(line: string, path: string): string {
  const folder = dirname(path);
  const plain: Readonly<Record<string, string>> = {
    ...{ "%": "%", s: "{}", S: folder, p: folder, "{pathsep}": delimiter },
    ...{ t: "lit-output", basename_t: "lit-output", T: "." },
  };
  return line.replace(SUBSTITUTION, (whole, name: string) => {
    const runner = which("mlir-runner");
    const library = runner && join(libraryFolderOf({ path: runner }), `lib${name}`);
    const value =
      plain[name.replace("/", "")] ??
      (library && globSync(`${library}.{so,dylib}*`, { absolute: true }).sort()[0]);
    if (!value)
      throw new UsageError(
        `The RUN line uses ${whole}, which only lit's configuration knows. Give the command after '--'.`,
      );
    return quoteWords([value]);
  });
}
