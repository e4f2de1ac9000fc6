/** One option of a command line, with the words that the user typed for it. */
export interface Flag {
  /** The option's name without its leading dashes. The name is empty for a word that belongs to no option. */
  readonly name: string;
  readonly value?: string;
  readonly words: readonly string[];
}

export function flag(name: string, value?: string): Flag {
  return { name, value, words: [value === undefined ? `--${name}` : `--${name}=${value}`] };
}

/**
 * Parses `-a`, `--a`, `--a=b` and `--a b`. The caller must remove positional arguments first, or they may be read as
 * the values of options.
 */
export function parseFlags(words: readonly string[]): Flag[] {
  const flags: Flag[] = [];
  for (const word of words) {
    const [, name, value] = /^--?([A-Za-z][^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const last = flags.at(-1);
    if (name !== undefined) flags.push({ name, value, words: [word] });
    else if (last?.name && last.value === undefined)
      flags.splice(-1, 1, { ...last, value: word, words: [...last.words, word] });
    else flags.push({ name: "", value: word, words: [word] });
  }
  return flags;
}

export const wordsOf = (flags: readonly Flag[]): string[] => flags.flatMap(({ words }) => words);

export const valuesOf = (flags: readonly Flag[], name: string): string[] =>
  flags.flatMap((each) => (each.name === name ? [each.value ?? ""] : []));

export const valueOf = (flags: readonly Flag[], name: string): string | undefined =>
  valuesOf(flags, name).at(-1);

export const withoutFlags = (flags: readonly Flag[], ...names: string[]): Flag[] =>
  flags.filter(({ name }) => !names.includes(name));

/** Adds flags, replacing any existing flags that have the same names. */
export const withFlags = (flags: readonly Flag[], added: readonly Flag[]): Flag[] => [
  ...withoutFlags(flags, ...added.map(({ name }) => name)),
  ...added,
];
