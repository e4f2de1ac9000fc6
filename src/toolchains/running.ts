/**
 * How a compiled program is run: the runner's command, its stage in a pipeline, and how values are passed to it. IREE's
 * runner is the only one so far. Code outside `toolchains/` uses it through this file alone.
 */
export {
  asBenchmark,
  BENCHMARK,
  benchmarkBeside,
  LEAST_MILLISECONDS,
  secondsPerCall,
  threadsIn,
  withThreads,
} from "./iree/benchmark.ts";
export {
  computedTypes,
  narrowedTypes,
  parseRunCommand,
  readFlagfile,
  tensorFlags,
  type RunCommand,
} from "./iree/run-command.ts";
export { describesCall, runStageOf, withRunStage } from "./iree/run-module.ts";
