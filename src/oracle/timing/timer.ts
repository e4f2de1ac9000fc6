import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../../system/errors.ts";
import { runStageIn, withRunFlags, type Pipeline } from "../../toolchains/pipeline.ts";
import { BENCHMARK, benchmarkBeside, secondsPerCall } from "../../toolchains/running.ts";
import { compileModule, writeCall, type Call } from "../execute.ts";
import { secondsFor } from "../outcome.ts";
import { outputIn, type Runner, type RunOptions } from "../runner.ts";
import { type Source } from "../source.ts";
import { TimingError, type Timer } from "./rounds.ts";

/** A program to time, and a folder for its files that lasts as long as its timer is used. */
export interface Timed {
  readonly source: Source;
  readonly call: Call;
  readonly folder: string;
}

/** A timing calls the function several times, so it gets this multiple of the time that one run may take. */
const TIMES_ONE_RUN = 4;

/** Compiles a program, and returns its timer. The timer takes no job of the pool, so call it within `Pool.alone`. */
export async function pipelineTimer(
  runner: Runner,
  pipeline: Pipeline,
  { source, call, folder: parent }: Timed,
  options: RunOptions,
): Promise<Timer> {
  const run = runStageIn(pipeline);
  const benchmark = run && (await benchmarkBeside(run));
  if (!benchmark)
    throw new UsageError(
      `There is no ${BENCHMARK} beside ${run?.tool.path}. Build it, or give a release with --iree.`,
    );
  const folder = await mkdtemp(join(parent, "timed-"));
  const {
    failures: [failure],
  } = await runner.withProgram(source, options.signal, (file) =>
    compileModule(runner, pipeline, { source, file, folder }, options),
  );
  if (failure) throw new TimingError(`it does not compile: ${failure.message}`);

  const timing = withRunFlags([benchmark], await writeCall(call, folder));
  const limits = { ...options, runSeconds: TIMES_ONE_RUN * secondsFor("run", options) };
  return async () => {
    const { output, failures } = await runner.runPipeline(timing, outputIn(folder), folder, limits);
    const seconds = failures.length === 0 ? secondsPerCall(output) : undefined;
    if (seconds === undefined)
      throw new TimingError(`${BENCHMARK} gives no time: ${failures[0]?.message ?? output}`);
    return seconds;
  };
}
