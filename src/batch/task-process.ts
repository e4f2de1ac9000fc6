/**
 * A worker starts this script to perform one task. The script reads the task from a file, and overwrites the file with
 * the result.
 */
import { readFile, writeFile } from "node:fs/promises";
import { perform, type Task, type TaskResources } from "./task.ts";

const [file = ""] = process.argv.slice(2);
const { task, resources } = JSON.parse(await readFile(file, "utf8")) as {
  task: Task;
  resources: TaskResources;
};
await writeFile(file, JSON.stringify(await perform(task, resources)));
