/** This module words the answer when the user asks about speed, and there is no slowdown to reduce. */
import type { Job } from "../input/job.ts";
import { Recorder } from "../oracle/data/recorder.ts";
import { timingText } from "../oracle/kinds/slowdown.ts";
import { pipelineReference } from "../oracle/references/pipeline.ts";
import { countText, profileOf, type OpTime } from "../oracle/timing/profile.ts";
import { ratioOf } from "../oracle/timing/rounds.ts";
import { signatureText } from "../mlir-edit/ir/signature-text.ts";
import type { Session } from "../session/session.ts";
import { CannotTellError, NothingFailsError } from "../system/errors.ts";
import { beforeDeadline } from "../system/scope.ts";
import { aligned, clip, rough, roughTime } from "../system/text.ts";
import type { TargetResult } from "./nothing-fails.ts";

const MAX_ROWS = 8;

const HOW_TO_ASK = [
  "To reduce a slowdown, say what it is slower than, and by which factor:",
  "  --against 3.5.0 --slower 1.5        another release",
  "  --against='FLAGS' --slower 1.5      other flags, or another target's name",
  "  --against torch --slower 5          its framework: torch, jax or onnxruntime",
];

export async function nothingSlower(
  job: Job,
  session: Session,
  all: readonly TargetResult[],
  showsProfile: boolean,
): Promise<Error> {
  const { label, run } = job;
  const results = all.filter(({ isUnrun }) => !isUnrun);
  if (run?.against === undefined) {
    const lines = [`Nothing fails: ${label} compiles and runs, and there is no reference for its speed.`];
    for (const result of showsProfile ? results : []) lines.push(...(await slowestOps(job, session, result)));
    return new NothingFailsError([...lines, "", ...HOW_TO_ASK].join("\n"));
  }

  const lines = results.flatMap(({ target, outcome: { timing, undecided } }) => [
    undecided === undefined
      ? `No slowdown: on ${target.name}, ${label} takes under ${run.slower} times as long as the reference, and gives its values.`
      : `Cannot tell whether ${label} takes ${run.slower} times as long as the reference on ${target.name}: ${clip(undecided, 400)}.`,
    ...(timing ? [`${timingText(timing)} The ratio of the medians is ${rough(ratioOf(timing))}.`] : []),
  ]);
  if (results.length === 0)
    return new CannotTellError(`Cannot tell: there is no device here to time ${label} on.`);
  const isUndecided = results.some(({ outcome }) => outcome.undecided !== undefined);
  return new (isUndecided ? CannotTellError : NothingFailsError)(lines.join("\n"));
}

async function slowestOps(
  { limits }: Job,
  session: Session,
  { target, plan, inputs }: TargetResult,
): Promise<string[]> {
  const { runner, scope, notify } = session;
  const [{ pipeline }, parsed] = [target, plan?.call.parsed];
  if (!parsed) return [];
  notify("Timing the model's ops one by one");
  const [entry, options] = [parsed.entry.id, { ...limits, signal: scope.deadline }];
  const recorder = new Recorder({ runner, entry, reference: pipelineReference(pipeline), options });
  const model = { program: parsed.program, flags: pipeline[0].flags, inputs };
  const profile = await beforeDeadline(scope, () =>
    profileOf(model, { runner, pipeline, recorder, entry, options }),
  );
  if (!profile?.length) return [];
  const rowOf = ({ op, seconds, ...runs }: OpTime): string[] => [
    roughTime(seconds),
    countText(runs),
    clip(signatureText(op), 120),
  ];
  return [
    "",
    `The slowest ops on ${target.name}, each timed on its own:`,
    ...aligned([["Time in all", "Count", "Op"], ...profile.slice(0, MAX_ROWS).map(rowOf)]).map(
      (line) => `  ${line}`,
    ),
  ];
}
