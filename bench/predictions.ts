/**
 * Tests the rules that `explain` has printed. Each rule is read from its sentence, and the reproducer's text is changed
 * here, so that a mistake in mlir-shrink's own edits or matching cannot hide.
 */
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import type { FailureSummary } from "../src/result/summary.ts";
import { attempt, countOps } from "./check.ts";

const FRESH_VALUES = 5;
/** A drawn size may make the program illegal, so there are more draws than are needed. */
const DRAWS = 20;

export interface Prediction {
  rule: string;
  size: number;
  holds: boolean;
}

interface Rule {
  /** Sizes are drawn from 1 to twice this, so that they fall on both sides of a bound. */
  scale: number;
  step: number;
  fails(size: number): boolean;
  resized(size: number): string;
}

const SHAPE = /(?<=\btensor<)(?:(?:\d+|\?)x)+|(?<=\bvtensor<\[)[\d?,]+/g;
const sizesIn = (shape: string): string[] => shape.match(/\d+|\?/g) ?? [];

function onAxis(text: string, axis: number, from: string, to: number): string {
  return text.replace(SHAPE, (shape) => {
    let position = 0;
    return shape.replace(/\d+|\?/g, (size) => (position++ === axis && size === from ? `${to}` : size));
  });
}

function ruleIn(sentence: string, text: string): Rule | undefined {
  const [, subject = "", claim = "", seen = ""] =
    /^needs (.*?) to (?:be|have) (.*?): it (.*)/.exec(sentence) ?? [];
  const numberIn = (words: string, pattern: RegExp): number | undefined => {
    const [, digits] = pattern.exec(words) ?? [];
    return digits === undefined ? undefined : Number(digits);
  };
  const shapes = (text.match(SHAPE) ?? []).map(sizesIn);
  const [axis, everywhere] = [numberIn(subject, /^dimension (\d+)/), numberIn(subject, /of size (\d+)/)];
  if (axis !== undefined && claim === "dynamic")
    return { scale: 100, step: 1, fails: () => false, resized: (size) => onAxis(text, axis, "?", size) };

  const counted = numberIn(claim, /elements in dimensions (\d+)/);
  if (counted !== undefined) {
    const shape = shapes.filter((each) => each[counted]).sort((a, b) => +b[counted] - +a[counted])[0];
    const rest = shape.reduce((all, size) => all * Number(size), 1) / Number(shape[counted]);
    const least = (numberIn(seen, /(\d+) or more/) ?? NaN) / rest;
    const resized = (size: number): string => onAxis(text, counted, shape[counted], size);
    return { scale: least, step: 1, fails: (size) => size >= least, resized };
  }

  const [least, most, step] = [/(\d+) or more/, /(\d+) or less/, /multiple of (\d+)/].map((each) =>
    numberIn(claim, each),
  );
  if ((least ?? most ?? step) === undefined) return undefined;
  const failing = sizesIn(seen.split(";")[0]);
  const own = `${everywhere ?? shapes.map((shape) => shape[axis ?? 0]).find((size) => failing.includes(size))}`;
  return {
    scale: Math.max(8, least ?? most ?? 4 * (step ?? 1)),
    step: step ?? 1,
    fails: (size) =>
      size >= (least ?? 0) &&
      size <= (most ?? Infinity) &&
      (size % (step ?? 1) === 0) !== claim.startsWith("no "),
    resized: (size) =>
      axis === undefined
        ? text.replace(new RegExp(`(?<![%\\d.a-wyz_])${own}(?![\\d.])`, "g"), `${size}`)
        : onAxis(text, axis, own, size),
  };
}

/** The words of a message that stay the same when sizes change. */
const wordsIn = (text: string): string[] => text.replace(/'[^']*'|<.*>/g, " ").match(/\b[a-z]{4,}\b/gi) ?? [];

export async function testPredictions(folder: string, failure: FailureSummary): Promise<Prediction[]> {
  const copy = mkdtempSync(join(tmpdir(), "bench-"));
  cpSync(join(folder, failure.dir), copy, { recursive: true });
  const program = join(copy, "repro.mlir");
  const text = readFileSync(program, "latin1");
  const original = await attempt(failure.compiler, program, failure);
  const words = wordsIn(failure.message).filter((word) => original.text.includes(word));

  const predictions: Prediction[] = [];
  for (const sentence of failure.explanation?.conditions ?? []) {
    const rule = ruleIn(sentence, text);
    if (!rule) continue;
    const drawn = fc.sample(fc.noBias(fc.integer({ min: 1, max: 2 * rule.scale })), {
      numRuns: 10 * DRAWS,
      seed: 1,
    });
    const sizes = drawn.map((size, i) => (i % 2 ? size : rule.step * Math.ceil(size / rule.step)));
    const fresh = [...new Set(sizes)].filter(
      (size) => !sizesIn(sentence.split(": it ")[1]).includes(`${size}`),
    );
    const own: Prediction[] = [];
    for (const size of fresh.slice(0, DRAWS)) {
      writeFileSync(program, rule.resized(size), "latin1");
      if (own.length === FRESH_VALUES || (await countOps(failure.compiler, program)) === undefined) continue;
      const { exit, text: said } = await attempt(failure.compiler, program, failure);
      const isSame = exit === original.exit && words.every((word) => said.includes(word));
      own.push({ rule: sentence, size, holds: rule.fails(size) ? isSame : exit === "0" });
    }
    predictions.push(...own);
  }
  rmSync(copy, { recursive: true });
  return predictions;
}

export function predictionsText(predictions: Prediction[]): string {
  const wrong = predictions.filter(({ holds }) => !holds);
  const rules = new Set(predictions.map(({ rule }) => rule)).size;
  return [
    ...wrong.map(({ rule, size }) => `Wrong at ${size}: ${rule}`),
    `${predictions.length - wrong.length} of ${predictions.length} predictions hold, from ${rules} rules.`,
  ].join("\n");
}
