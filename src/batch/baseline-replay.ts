/**
 * A baseline is the saved list of bugs from an earlier batch. This module tries their reproducers with the current
 * compiler. A baseline may come from someone else, so the commands in it are not trusted as the user's own.
 */
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { replay, type Replay } from "../explain/replay.ts";
import { objectionTo, requireTrust, type Consent } from "../input/trust.ts";
import { allCommands, settingsOf, withOwnFiles, type StoredCommands } from "../result/load.ts";
import { UsageError } from "../system/errors.ts";
import { which } from "../system/files.ts";
import { parseFlags } from "../system/flags.ts";
import type { Scope } from "../system/scope.ts";
import { splitWords } from "../system/shell.ts";
import { parseCommandLine, runLineOf } from "../toolchains/command-line.ts";
import type { Command } from "../toolchains/command.ts";
import { withAbsolutePaths } from "../toolchains/paths.ts";
import { parseRunCommand } from "../toolchains/running.ts";
import type { ToolLookup } from "../toolchains/tools.ts";
import { REPRO_FILE } from "../verify/recipe.ts";
import type { StoredBug } from "./baseline.ts";
import type { CompilerFinder } from "./compilers.ts";
import type { BatchJob } from "./job.ts";

/**
 * Rejects if the command of a bug in the baseline (an earlier batch's results) needs the user's consent to run and does
 * not get it. CI often restores a baseline from another machine, so whatever the jobs of the current batch run anyway
 * is allowed without asking.
 */
export async function trustBaseline(
  bugs: readonly StoredBug[],
  jobs: readonly BatchJob[],
  consent: Consent,
  lookup: ToolLookup,
): Promise<StoredBug[]> {
  const trusted: StoredBug[] = [];
  const commandsByJob = new Map(bugs.length > 0 ? jobs.map((job) => [job.name, commandsOfJob(job)]) : []);
  for (const { bug, folder, commands: stored, isTrusted } of bugs) {
    if (folder === undefined || !stored) {
      trusted.push({ bug, folder });
      continue;
    }
    // A stored command takes its file paths and secret values from the commands of this batch's jobs. The jobs in which
    // the bug was found are listed first, so that their paths and values are preferred.
    const own = [
      ...bug.jobs.flatMap((name) => commandsByJob.get(name) ?? []),
      ...[...commandsByJob.values()].flat(),
    ];
    const commands = withOwnFiles(stored, own);
    const runs = own.some(({ program }) => basename(program) === "iree-run-module");
    const found = {
      source: `The command of the baseline's bug ${bug.id}`,
      program: join(folder, REPRO_FILE),
      // The flags that only pass stored inputs to a run need no consent if the batch's own jobs run programs too.
      commands: runs ? settingsOf(commands) : allCommands({ ...commands, reference: [] }),
      own,
    };
    if (!isTrusted) await requireTrust(found, consent, lookup);
    // A stored command that does no more than the user's own commands is recorded as trusted, so that it needs no
    // consent later.
    const flagsOf = (each: StoredCommands): unknown => allCommands(each).map(({ flags }) => flags);
    const isAsStored = stored.reference.length === 0 && isDeepStrictEqual(flagsOf(stored), flagsOf(commands));
    trusted.push({
      bug,
      folder,
      commands,
      isTrusted: isTrusted || (isAsStored && !(await objectionTo(found, lookup))),
    });
  }
  return trusted;
}

export async function replayBaselineBug(
  { bug, folder, commands }: StoredBug,
  jobs: readonly BatchJob[],
  findCompiler: CompilerFinder,
  scope: Scope,
): Promise<Replay> {
  const job = jobs.find(({ name }) => bug.jobs.includes(name)) ?? jobs[0];
  try {
    // A slowdown is left to the jobs that had it, because its replay would run the stored reference's commands too.
    if (folder !== undefined && commands && job && !bug.slowdown)
      return await replay({ summary: bug, folder, commands }, (await findCompiler(job)).tool, scope);
  } catch {
    // The reproducer could not be tried, as when its folder is damaged or time has run out. Whether the bug is fixed is
    // then decided by whether the models that used to show it still do.
    scope.signal.throwIfAborted();
  }
  return { fares: "not comparable", calls: 0 };
}

/** Returns the commands that a job runs, with absolute paths. The list is empty if they cannot be parsed. */
function commandsOfJob({ command = ["iree-compile"], run, against, cwd }: BatchJob): Command[] {
  try {
    const chains = parseCommandLine(command, cwd);
    const commands = chains.flatMap((chain) => chain.commands);
    const runLine = run ?? runLineOf(chains[0]) ?? (against === undefined ? undefined : "auto");
    const otherFlags = against?.startsWith("-") ? parseFlags(splitWords(against, "--against")) : [];
    return [
      ...commands,
      { ...chains[0].commands[0], flags: otherFlags },
      ...(against?.includes("|") ? parseCommandLine([against], cwd)[0].commands : []),
      ...(runLine === undefined ? [] : [parseRunCommand(runLine === "auto" ? "" : runLine, "--run", cwd)]),
    ].map(({ program, env, flags }) => ({
      program: program.includes("/") ? (which(program, cwd) ?? program) : program,
      env,
      flags: flags.map((each) => withAbsolutePaths(each, cwd)),
    }));
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}
