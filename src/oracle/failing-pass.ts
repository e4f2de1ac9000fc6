/** The pass in which a compile fails is the last one that it announces, which needs neither symbols nor crash recovery. */
import { withFlags } from "../system/flags.ts";
import { withFirstFlags } from "../toolchains/pipeline.ts";
import { isHang } from "./failure.ts";
import { rulesOf } from "./kinds/index.ts";
import type { Outcome } from "./outcome.ts";
import type { Runner, RunOptions } from "./runner.ts";
import { runTest, type TestRun } from "./test-run.ts";

/** The compiler prints the program once for each of hundreds of passes, so this is only for small ones. */
const MAX_BYTES = 100_000;

/** On a small program, a pass has stalled once it has run for this share of the timeout, and at least the minimum. */
const STALL_SHARE = 0.1;
const MIN_STALL_SECONDS = 1.5;

/** The same test with its passes announced, or undefined if that cannot be had. */
function announcingPasses({ pipeline, source }: TestRun): TestRun | undefined {
  const [{ toolchain, flags }] = pipeline;
  if (!toolchain.printsPasses || source.bytes > MAX_BYTES) return undefined;
  return { pipeline: withFirstFlags(pipeline, withFlags(flags, toolchain.printsPasses)), source };
}

/** Whether two programs crash in the same pass, or undefined if that cannot be told. */
export async function crashInSamePass(
  runner: Runner,
  tests: readonly [TestRun, TestRun],
  options: RunOptions,
): Promise<boolean | undefined> {
  const announcing = tests.flatMap((test) => announcingPasses(test) ?? []);
  if (announcing.length < tests.length) return undefined;
  const passOf = async (test: TestRun): Promise<string | undefined> => {
    const { failures } = await runTest(runner, test, options);
    return failures.find((failure) => rulesOf(failure).hasStack)?.pass;
  };
  const [first, second] = await Promise.all(announcing.map(passOf));
  return first === undefined || second === undefined ? undefined : first === second;
}

/** Saves waiting out the timeout for each candidate of a hang. One that stalls in the same pass is taken to hang. */
export class HangingPass {
  private pass?: Promise<string | undefined>;

  constructor(
    private readonly runner: Runner,
    private readonly options: RunOptions,
  ) {}

  /** The candidate's outcome, or undefined if only a run with the full timeout can tell. `parent` is known to hang. */
  async outcomeOf(candidate: TestRun, parent: TestRun, signal: AbortSignal): Promise<Outcome | undefined> {
    const [test, known] = [candidate, parent].map(announcingPasses);
    if (!test || !known || this.stallSeconds > this.seconds / 2) return undefined;
    const pass = await (this.pass ??= this.run(known).then((outcome) => this.stalledIn(outcome)));
    if (pass === undefined) return undefined;
    const outcome = await this.run(test, signal);
    return !outcome.failures.some(isHang) || this.stalledIn(outcome) === pass ? outcome : undefined;
  }

  private get seconds(): number {
    return this.options.seconds ?? Infinity;
  }

  private get stallSeconds(): number {
    return Math.max(MIN_STALL_SECONDS, STALL_SHARE * this.seconds);
  }

  private run(test: TestRun, signal = this.options.signal): Promise<Outcome> {
    return runTest(this.runner, test, { ...this.options, silentSeconds: this.stallSeconds, signal });
  }

  private stalledIn({ failures, seconds }: Outcome): string | undefined {
    return seconds < this.seconds ? failures.find(isHang)?.pass : undefined;
  }
}
