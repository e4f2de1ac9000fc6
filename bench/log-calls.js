/**
 * The benchmark loads this file into mlir-shrink, to log each process that it starts. The file is plain JavaScript,
 * because a TypeScript loader would add to the time that is measured.
 */
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import process from "node:process";

const TICKS_PER_SECOND = 100;
let counted = 0;

/**
 * Linux adds a child's CPU time to its parent's total once the child has ended.
 * @returns {number}
 */
function cpuSecondsOfLastChild() {
  const [user, system] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13, 15);
  const before = counted;
  counted = (Number(user) + Number(system)) / TICKS_PER_SECOND;
  return counted - before;
}

subscribe("child_process", ({ process: child }) => {
  child.once("spawn", () => {
    const words = child.spawnargs;
    const program = words.find((word) => /^\/.*\.mlir$/.test(word));
    const bytes = (program && statSync(program, { throwIfNoEntry: false })?.size) ?? 0;
    child.once("exit", (exitCode, signal) => {
      const call = { words, bytes, exitCode, signal, cpuSeconds: cpuSecondsOfLastChild() };
      appendFileSync(process.env.BENCH_CALL_LOG, `${JSON.stringify(call)}\n`);
    });
  });
});
