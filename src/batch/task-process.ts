/** Does the task in a file for a worker, and leaves the result in its place. */
import { readFile, writeFile } from "node:fs/promises";
import { perform, type Task, type TaskResources } from "./task.ts";

const [file = ""] = process.argv.slice(2);
const { task, resources } = JSON.parse(await readFile(file, "utf8")) as {
  task: Task;
  resources: TaskResources;
};
await writeFile(file, JSON.stringify(await perform(task, resources)));
