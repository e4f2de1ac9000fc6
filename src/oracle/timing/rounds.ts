/**
 * Decides whether one program is slower than another, on a machine where any one timing may be far off. Both are timed
 * in each round, in a random order. If the program is not slower, a round says that it is at most half of the time,
 * whatever the noise is like. The rounds are therefore judged by a sequential sign test.
 */

/** A timer makes one timing, and returns the seconds of one call. */
export type Timer = () => Promise<number>;

/** A timer could not time its program. */
export class TimingError extends Error {}

/** The seconds of one call, over all rounds. */
export interface Times {
  readonly median: number;
  readonly least: number;
  readonly most: number;
}

export interface Timing {
  readonly own: Times;
  readonly reference: Times;
  readonly rounds: number;
}

export const ratioOf = ({ own, reference }: Timing): number => own.median / reference.median;

/** Noise only adds time, so timings from different moments are compared by their least times. */
export const quietRatioOf = ({ own, reference }: Timing): number => own.least / reference.least;

export const gapOf = ({ own, reference }: Timing): number => own.least - reference.least;

/** `falseAlarm` bounds the chance of calling a program slower that is not, and `miss` the chance of the opposite. */
export interface Certainty {
  readonly falseAlarm: number;
  readonly miss: number;
  readonly maxRounds: number;
  /** A round times each side at most this often. */
  readonly maxTurns: number;
}

/** A verdict that is reported takes at least 14 rounds to say "slower", and 9 to say "not slower". */
export const FOR_REPORT: Certainty = { falseAlarm: 0.001, miss: 0.01, maxRounds: 40, maxTurns: 5 };
/** A verdict that only guides a search takes at least 5 and 2 rounds. */
export const FOR_SEARCH: Certainty = { falseAlarm: 0.1, miss: 0.35, maxRounds: 12, maxTurns: 2 };

/** The test is quickest for a program on which this share of the rounds agree. Its error rates do not depend on that. */
const AGREEING = 0.85;

/**
 * Returns how much likelier the rounds are if most rounds agree than if each is the toss of a coin. By Ville's
 * inequality, tosses ever reach the evidence 1/p with a chance of at most p, however many are made.
 */
const evidence = (agreeing: number, others: number): number =>
  (2 * AGREEING) ** agreeing * (2 * (1 - AGREEING)) ** others;

export async function compareSpeed(
  [own, reference]: readonly [Timer, Timer],
  factor: number,
  { falseAlarm, miss, maxRounds, maxTurns }: Certainty,
  random = Math.random,
): Promise<{ verdict: "slower" | "not slower" | "cannot tell"; timing: Timing }> {
  const rounds: { own: number; reference: number }[] = [];
  for (let slow = 0; ;) {
    // Rounds that disagree show noise. After each of them, a round takes the least of one more timing of each side.
    const turns = Math.min(maxTurns, 1 + Math.min(slow, rounds.length - slow));
    const [ownTime = NaN, referenceTime = NaN] =
      random() < 0.5
        ? await leastOf([own, reference], turns)
        : (await leastOf([reference, own], turns)).reverse();
    rounds.push({ own: ownTime, reference: referenceTime });
    if (ownTime > factor * referenceTime) slow++;
    const timing = {
      own: timesOf(rounds.map((round) => round.own)),
      reference: timesOf(rounds.map((round) => round.reference)),
      rounds: rounds.length,
    };
    if (evidence(slow, rounds.length - slow) >= 1 / falseAlarm) return { verdict: "slower", timing };
    if (evidence(rounds.length - slow, slow) >= 1 / miss) return { verdict: "not slower", timing };
    if (rounds.length >= maxRounds) return { verdict: "cannot tell", timing };
  }
}

function timesOf(seconds: readonly number[]): Times {
  const sorted = seconds.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? NaN, least: Math.min(...sorted), most: Math.max(...sorted) };
}

/** Returns the least time that each timer gives in a few turns. Noise only adds time. */
export async function leastOf(timers: readonly Timer[], turns = 2): Promise<number[]> {
  const least = timers.map(() => Infinity);
  for (let turn = 0; turn < turns; turn++)
    for (const [i, timer] of timers.entries()) least[i] = Math.min(least[i] ?? Infinity, await timer());
  return least;
}
