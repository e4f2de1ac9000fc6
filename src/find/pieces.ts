/** Pieces are small programs that together hold each distinct op of a model once, with the ops that feed it. */
import type { Job, Target } from "../input/job.ts";
import type { ParsedInput } from "../input/load.ts";
import { isolateWithShapes } from "../mlir-edit/edits/isolate.ts";
import type { Op } from "../mlir-edit/ir/ir.ts";
import { distinctNeighbourhoods } from "../mlir-edit/ir/repeats.ts";
import { countOps } from "../mlir-edit/module.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { blameIn } from "../oracle/blame.ts";
import type { Finding } from "../oracle/config.ts";
import { rulesOf } from "../oracle/kinds/index.ts";
import type { Outcome } from "../oracle/outcome.ts";
import { runTest } from "../oracle/run-test.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Session } from "../session/session.ts";
import { halvesOf } from "../system/lists.ts";
import { memoryForOneTool, memoryToCompile } from "../system/pool.ts";
import { withFirstFlags, withoutRunStage } from "../toolchains/pipeline.ts";
import type { StopPhase } from "../toolchains/toolchain.ts";
import { failingPart, failuresToReduce } from "./whole-input.ts";

/**
 * A piece is a small excerpt of the model that is compiled on its own to find failures quickly. A piece consists of
 * groups, each of which is one op with the ops that feed it.
 */
type Piece = readonly (readonly Op[])[];

/** Compiling this many ops costs about as much as starting the compiler twice. */
const PIECE_OPS = 32;
const MIN_GROUPS_TO_SPLIT = 8;

/**
 * A small excerpt of the model that needs more time or memory than this to compile is skipped. Any real failure in it
 * is left for the compile of the whole model to find. `--timeout` and `--max-memory` replace these limits, and
 * `findsRunaways` changes the rule for memory.
 */
const PIECE_SECONDS = 60;
const PIECE_BYTES = 2 ** 31;

/**
 * How long compiling the whole model is assumed to take when that compile has not been seen to end. The time limit for
 * testing each reduced version of the model is derived from this figure.
 */
export const ASSUMED_SECONDS = 120;

/**
 * Returns whether small excerpts of the model can be tested in its place. Excerpts are of no use if the user's commands
 * execute the program or give it to a test script, because an excerpt has no input data.
 */
export const canTryPieces = ({ pipeline }: Target): boolean =>
  !pipeline.some(({ toolchain }) => toolchain.executes || toolchain.isTestScript);

/**
 * Splits a model into small programs, compiles them and yields their failures, starting with those that the whole model
 * is likeliest to show. Each time the generator is resumed, it compiles up to `jobs()` more of the programs.
 */
export async function* failuresOfPieces(
  job: Job,
  session: Session,
  input: ParsedInput,
  target: Target,
  jobs: () => number,
): AsyncGenerator<Finding[]> {
  const groups = [...distinctNeighbourhoods(input.program).values()];
  const compile = (pieces: readonly Piece[], stopPhase?: StopPhase): Promise<Finding[][]> =>
    compilePieces(job, session, target, input, pieces, { stopPhase, maxOps: countOps(input.program) / 2 });
  // Before the small excerpts of the model are compiled one by one, they are compiled together as one program, up to
  // codegen only. That compile is quick, and it stops at the earliest pass that fails on any op, so its failure is
  // likely to be the one that the whole model will report.
  const { beforeCodegen } = target.pipeline[0].toolchain;
  if (beforeCodegen) yield (await compile([groups], beforeCodegen(target.pipeline[0].flags))).flat();

  const pieces = piecesOf(groups);
  while (pieces.length > 0) {
    const next = pieces.splice(0, jobs());
    const found = await compile(next);
    yield found.flat();
    // A compile stops at its first failure, which hides any others in the same excerpt of the model. A failing excerpt
    // is therefore split in two, and its halves are compiled next.
    const failed = next.filter((piece, i) => found[i]?.length && piece.length >= MIN_GROUPS_TO_SPLIT);
    pieces.unshift(...failed.flatMap(halvesOf));
  }
}

export function piecesOf(groups: readonly (readonly Op[])[], size = PIECE_OPS): (readonly Op[])[][] {
  const pieces: (readonly Op[])[][] = [];
  for (const group of groups) {
    const last = pieces.at(-1);
    if (last && new Set([...last, group].flat()).size <= size) last.push(group);
    else pieces.push([group]);
  }
  return pieces;
}

interface PieceOptions {
  readonly stopPhase?: StopPhase;
  /** A piece with more ops than this is not compiled, and has no failures. */
  readonly maxOps?: number;
  /**
   * Whether a piece fails if it takes a large share of the machine's memory by itself. A compile of the whole model
   * would show that failure too, but only after it had filled the machine.
   */
  readonly findsRunaways?: boolean;
}

/** Compiles these small excerpts of `model` in parallel, and returns the failures of each. */
export function compilePieces(
  job: Job,
  session: Session,
  target: Target,
  model: Pick<ParsedInput, "program" | "style">,
  pieces: readonly Piece[],
  { maxOps = Infinity, ...options }: PieceOptions = {},
): Promise<Finding[][]> {
  const found = pieces.map(async (piece) => {
    const program = isolateWithShapes(model.program, piece.flat());
    return program && countOps(program) <= maxOps
      ? compilePiece(job, session, target, { ...model, program }, options)
      : [];
  });
  return Promise.all(found.map((each) => session.scope.track(each)));
}

async function compilePiece(
  job: Job,
  { runner, scope }: Session,
  target: Target,
  { program, style }: Pick<ParsedInput, "program" | "style">,
  { stopPhase = [], findsRunaways = false }: PieceOptions,
): Promise<Finding[]> {
  const pipeline = withoutRunStage(target.pipeline);
  const source = fromDocument(print(program, style));
  const allowance = findsRunaways ? Math.max(PIECE_BYTES, memoryForOneTool()) : PIECE_BYTES;
  const { seconds = PIECE_SECONDS, maxBytes = allowance + memoryToCompile(source.bytes) } = job.limits;
  const outcome = await runTest(
    runner,
    {
      pipeline: withFirstFlags(pipeline, [...pipeline[0].flags, ...stopPhase]),
      source,
    },
    { seconds, maxBytes, signal: scope.deadline, mayRecall: true },
  );
  const isFailure = {
    time: job.limits.seconds !== undefined,
    memory: job.limits.maxBytes !== undefined || findsRunaways,
  };
  return failuresOfPart(job, target, { program, style }, outcome, "piece").filter(({ failure }) => {
    const { limit } = rulesOf(failure);
    return !limit || isFailure[limit];
  });
}

export function failuresOfPart(
  job: Job,
  { name, pipeline }: Target,
  { program, style }: Pick<ParsedInput, "program" | "style">,
  outcome: Outcome,
  origin: "piece" | "remainder",
): Finding[] {
  return failuresToReduce(outcome, job).map((failure) => ({
    failure,
    targets: [name],
    pipeline: failure.stage === "run" ? pipeline : failingPart(pipeline, failure),
    seconds: outcome.seconds,
    runSeconds: outcome.runSeconds,
    part: { program, blame: blameIn(failure, program, style) },
    origin,
  }));
}
