/** A flag is the last resort, because it changes how the whole model is compiled. */
import { withSettings, workingFlags } from "../explain/flag-search.ts";
import { pipelineOf } from "../oracle/config.ts";
import type { ReductionState } from "../reduce/reduction.ts";
import type { Proof, Prover } from "../rewrite/prover.ts";
import type { Subject } from "../rewrite/search.ts";
import type { Session } from "../session/session.ts";
import { optionsOf } from "../toolchains/help.ts";
import type { Setting } from "../toolchains/toolchain.ts";

export interface WorkingFlag extends Pick<Proof & { verdict: "holds" }, "checkedAgainst"> {
  readonly setting: Setting;
}

/** Finds a flag with which the reproducer compiles and is right. `tried` has those that have not helped the model. */
export async function findFlag(
  session: Session,
  prover: Prover,
  { config, best, rate }: ReductionState,
  subject: Subject,
  tried: readonly Setting[],
): Promise<WorkingFlag | undefined> {
  const pipeline = pipelineOf(config.pipeline, best);
  const options = await optionsOf(pipeline[0].tool, prover.config.lookup);
  const isUsable = ({ flag, silencesCheck, narrows }: Setting): boolean =>
    !silencesCheck && !narrows && !tried.some((each) => each.flag.words.join() === flag.words.join());
  const tryAlone = async (setting: Setting): Promise<WorkingFlag | undefined> => {
    const pipelines = subject.pipelines.map((each) => withSettings(each, [setting]));
    const proof = await prover.proveCommands({ ...subject, pipelines });
    return proof.verdict === "holds" ? { setting, checkedAgainst: proof.checkedAgainst } : undefined;
  };
  const reproducer = { session, options, summary: { rate }, config: { ...config, start: best, pipeline } };
  return (await workingFlags(reproducer, { enough: 1, isUsable, tryAlone })).working[0];
}
