/** `repro.sh --bisect` serves `git bisect run`, so it has to tell its own failure from any other, with only `grep`. */
import type { Failure } from "../../oracle/failure.ts";
import { rulesOf } from "../../oracle/kinds/index.ts";
import { exitCodesFor } from "../../system/process.ts";
import { quoteWords } from "../../system/shell.ts";

/** A sign is something that the script prints, or the line with its exit status. */
export type Sign = RegExp | string;

/** A shorter phrase could be in any message. */
const MIN_PHRASE = 4;

/** Returns the signs that must all show for an outcome to be this failure. `output` is what the tools print for it. */
export function signsOf(failure: Failure, output: string): Sign[] {
  const { scriptShows, hasStack } = rulesOf(failure);
  if (scriptShows && !hasStack) return [scriptShows];
  const statuses = exitStatusesOf(failure);
  const ending = statuses.length > 0 ? [new RegExp(`^exit status (${statuses.join("|")})$`)] : [];
  return [...ending, ...phrasesOf(failure.key, output)];
}

function exitStatusesOf({ key, message }: Failure): number[] {
  const status = /^exit status (\d+)/.exec(message)?.[1];
  return status === undefined ? exitCodesFor(key.split(" ")[0] ?? "") : [Number(status)];
}

/**
 * Returns the stretches of a key that the output has word for word. The key lacks the names, sizes and paths of the
 * message, so these phrases hold for other builds too.
 */
function phrasesOf(key: string, output: string): string[] {
  const phrases: string[] = [];
  let start: number | undefined;
  for (const { 0: word, index } of key.matchAll(/\w[\w.]*/g)) {
    const longer = start === undefined ? undefined : key.slice(start, index + word.length);
    if (longer !== undefined && output.includes(longer)) {
      phrases.splice(-1, 1, longer);
      continue;
    }
    start = output.includes(word) ? index : undefined;
    if (start !== undefined) phrases.push(word);
  }
  return [...new Set(phrases)].filter((phrase) => phrase.length >= MIN_PHRASE);
}

/**
 * Some releases print an error of LLVM's and still exit 0, which is no fix. This returns the phrase by which a line with
 * `error:` is known to be this failure's.
 */
export function errorPhraseOf(failure: Pick<Failure, "kind" | "key" | "message">): string | undefined {
  if (rulesOf(failure).scriptShows) return undefined;
  return phrasesOf(failure.key, failure.message).sort((a, b) => b.length - a.length)[0];
}

function grepFor(sign: Sign): string {
  if (typeof sign === "string") return quoteWords(["-F", "-e", sign]);
  return quoteWords([sign.ignoreCase ? "-iE" : "-E", "-e", sign.source.replaceAll("\\d", "[0-9]")]);
}

/** Returns the shell line that puts a command's output and exit status into the variable that `grepLines` reads. */
export const saidBy = (command: string): string => `said=$(${command} 2>&1; printf '\\nexit status %s' $?)`;

export const grepLines = (signs: readonly Sign[], otherwise: string): string[] =>
  signs.map((sign) => `printf '%s\\n' "$said" | grep -aq ${grepFor(sign)} || ${otherwise}`);

/** The `--bisect` lines also work in a plain `sh`, because people start `repro.sh` that way. */
export const bisectLines = (signs: readonly Sign[], errorPhrase?: string): string[] => [
  "# With --bisect, for 'git bisect run': exits 0 once it is fixed, 1 for this failure, and 125 for any other.",
  'if [ "${1-}" = --bisect ]; then',
  `  ${saidBy('bash "$0"')}`,
  "  printf '%s\\n' \"$said\"",
  '  if [ "${said##*exit status }" = 0 ]; then',
  ...(errorPhrase === undefined
    ? []
    : [`    printf '%s\\n' "$said" | grep -a error: | grep -aq ${grepFor(errorPhrase)} && exit 125`]),
  "    exit 0",
  "  fi",
  ...grepLines(signs, "exit 125").map((line) => `  ${line}`),
  "  exit 1",
  "fi",
];
