import { InvalidArgumentError } from "commander";
import { messageOf } from "../system/errors.ts";

/** Parses a number. Invalid text gives NaN, which the option's schema then rejects with its own message. */
export const number = (text: string): number => (text.trim() === "" ? NaN : Number(text));

const SECONDS: Readonly<Record<string, number>> = {
  ms: 0.001,
  "": 1,
  s: 1,
  m: 60,
  min: 60,
  h: 3600,
  d: 86400,
};

/** Parses a duration such as `90`, `90s`, `10m` or `1h30m` into seconds. */
export function duration(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)([a-z]*)/gy)];
  const seconds = parts.reduce(
    (total, [, amount, unit = ""]) => total + Number(amount) * (SECONDS[unit] ?? NaN),
    0,
  );
  if (!(seconds > 0) || parts.map(([part]) => part).join("") !== text)
    throw new InvalidArgumentError("Give a time such as 90s, 10m or 1h30m.");
  return seconds;
}

export function regex(text: string): RegExp {
  try {
    return new RegExp(text, "m");
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

/** Collects the values of an option that may be repeated, or given as a comma-separated list. */
export const list = (text: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...text.split(",").filter(Boolean),
];

/** Parses a size such as `512M`, `4G` or `4GiB` into bytes. */
export function size(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmgt]?)(?:i?b)?$/i.exec(text) ?? [];
  const bytes = Number(amount) * 1024 ** (unit ? "kmgt".indexOf(unit.toLowerCase()) + 1 : 0);
  if (!(bytes >= 1 << 20))
    throw new InvalidArgumentError("Give a size of a megabyte or more, such as 512M or 4G.");
  return bytes;
}

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index < 1 || index > count) throw new InvalidArgumentError("Give a part such as 2/4, counting from 1.");
  return { index, count };
}
