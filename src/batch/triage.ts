import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { filesNamedIn } from "../input/named-files.ts";
import { messageOf, type Notify } from "../system/errors.ts";
import { hashFile, isDirectory, isFile } from "../system/files.ts";
import { hashOf } from "../system/hash.ts";
import { splitWords } from "../system/shell.ts";
import { clip, decodeText } from "../system/text.ts";
import { readFlagfile } from "../toolchains/running.ts";
import type { CompilerFinder } from "./compilers.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { BatchJob } from "./job.ts";
import type { Task, TaskResult } from "./task.ts";

/** The outcome of trying one job. */
export interface Triaged {
  readonly task: Task;
  readonly result: TaskResult;
}

/** Tries every job. Small inputs go first, so that the time they leave goes to the large ones. */
export async function triageAll(
  tasks: readonly Task[],
  dispatcher: Dispatcher,
  deadline: number,
  notify: Notify,
): Promise<Triaged[]> {
  const bytes = ({ job }: Task): number => (isFile(job.input) ? statSync(job.input).size : 0);
  const triaged: Triaged[] = [];
  await dispatcher.runAll(
    tasks.toSorted((a, b) => bytes(a) - bytes(b)),
    deadline,
    (task, result) => {
      const { error, symptoms = [] } = result;
      const verdict = error === undefined ? (symptoms[0]?.message ?? "passes") : `cannot be tried: ${error}`;
      const done = triaged.push({ task, result });
      notify(`[${done}/${tasks.length}] ${task.job.name}: ${clip(verdict.replace(/\s+/g, " "), 200)}`);
    },
  );
  return triaged.sort((a, b) => (a.task.job.name < b.task.job.name ? -1 : 1));
}

/**
 * Makes the task that tries a job. The task's id changes with the job, the compiler, and the files that the job or its
 * model names.
 */
export async function triageTaskOf(
  job: BatchJob,
  findCompiler: CompilerFinder,
  workFolder: string,
): Promise<Task> {
  try {
    const { version, stamp } = await findCompiler(job);
    const named = isFile(job.input) ? await filesNamedIn(job.input, job.cwd) : [];
    const files = await pLimit(4).map([...filesOf(job), ...named.filter(isFile)], (path) => hashFile(path));
    // The calls are hashed as one string, because the list of sorted keys below would leave out their nested fields.
    const settings = { ...job, budgetSeconds: undefined, provenance: JSON.stringify(job.provenance?.calls) };
    // Earlier releases compared values with a fixed tolerance, so their verdicts on values must not be reused.
    const method = job.against === undefined ? [] : ["tolerance from the program"];
    const idFor = (order?: string[]): string =>
      taskId(JSON.stringify(settings, order), version, stamp, ...files, ...method);
    // A task's id is a hash of the job's options, and names the task's folder. Earlier releases did not sort the
    // options before hashing. If a folder with such an id exists, that id is kept so that its work is not lost.
    const id = isDirectory(join(workFolder, idFor())) ? idFor() : idFor(Object.keys(settings).sort());
    return { id, job, version, folder: join(workFolder, id) };
  } catch (error) {
    return {
      id: taskId(job.name),
      job: { ...job, fault: messageOf(error) },
      version: "",
      folder: workFolder,
    };
  }
}

export const taskId = (...parts: string[]): string => hashOf(...parts).slice(0, 16);

/** Returns the files that a job's commands name, including those named in flag files and response files. */
function filesOf({ input, cwd, command = [], run = "", against = "", againstRun = "" }: BatchJob): string[] {
  const words = [
    ...splitWords(run, "--run"),
    // The command may be a whole command line that was pasted as one word.
    ...(command.length === 1 ? splitWords(command.join(), "the command") : command).slice(1),
    ...splitWords(`${against} ${againstRun}`, "--against"),
  ];
  const files = isFile(input) ? [input] : [];
  const addFilesIn = (word: string, folders: readonly string[]): void => {
    const path = folders.map((folder) => resolve(folder, word.replace(/^.*[=@][+*]?/, ""))).find(isFile);
    if (path === undefined) return;
    const holdsFlags = /^(@|--?flagfile=)/.test(word) && !files.includes(path);
    files.push(path);
    if (!holdsFlags) return;
    const inner = word.startsWith("@")
      ? splitWords(decodeText(readFileSync(path)), word)
      : readFlagfile(path);
    for (const each of inner) addFilesIn(each, [cwd, dirname(path)]);
  };
  for (const word of words) addFilesIn(word, [cwd]);
  return files;
}
