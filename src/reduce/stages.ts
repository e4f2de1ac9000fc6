import { loadWith, type ParsedInput } from "../input/load.ts";
import { print } from "../mlir-edit/syntax/print.ts";
import { blameIn } from "../oracle/blame.ts";
import { check } from "../oracle/check.ts";
import { testOf, type Finding } from "../oracle/config.ts";
import { Printer } from "../oracle/printer.ts";
import { fromDocument } from "../oracle/source.ts";
import type { Session } from "../session/session.ts";
import { isNotLowered } from "../toolchains/messages.ts";
import { lastStageOf, type Pipeline } from "../toolchains/pipeline.ts";
import type { ReductionState } from "./reduction.ts";

/**
 * Applies the first stage of a pipeline to the result, and returns the failure of the later stages on that output.
 * The result is undefined if the later stages do not show the failure on their own.
 */
export async function withFirstStageApplied(
  { config, best }: ReductionState,
  { runner, scope }: Session,
): Promise<{ finding: Finding; input: Pick<ParsedInput, "program" | "style" | "printer"> } | undefined> {
  const { wanted, printer, plan } = config;
  const {
    pipeline: [first, next, ...rest],
    source,
  } = testOf(config, best);
  // Keep the first tool in the pipeline if a later tool rejects an op that was not lowered. The fault then lies with
  // the earlier tool that should have lowered the op, so a reproducer without that tool would not show the bug.
  if (!next || !printer || plan || !first.toolchain.listPasses || isNotLowered(wanted.message))
    return undefined;
  const { program } = await loadWith(new Printer(runner, first), source, scope.deadline);
  if (!program || lastStageOf(config.pipeline).comparedWith) return undefined;
  const pipeline: Pipeline = [next, ...rest];
  const test = { pipeline, source: fromDocument(print(program, "plain")) };
  const { seen: failure, outcome } = await check(runner, test, wanted, {
    ...config.options,
    atLeast: "other-stack",
  });
  if (!failure) return undefined;
  const part = { program, blame: blameIn(failure, program, "plain") };
  return {
    finding: { failure, targets: [], pipeline, seconds: outcome.seconds, part, origin: "derived" },
    input: { program, style: "plain", printer },
  };
}
