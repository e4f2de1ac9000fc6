import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "./errors.ts";
import { partialPathFor } from "./files.ts";

interface Holder {
  readonly pid: number;
  readonly host: string;
  /** The holder's start time, which distinguishes it from a later process that reuses its process id. */
  readonly started?: string;
}

/** Takes the lock at `path`, unless a live process holds it. A lock whose holder has died is taken over. */
export function tryLock(path: string): { release(): void } | { heldBy: number } {
  while (!tryCreate(path)) {
    const holder = holderOf(path);
    if (holder && isAlive(holder)) return { heldBy: holder.pid };
    // Two runs can both find that the holder is dead, and the slower run could then remove the faster run's new lock.
    // To prevent that, take a second lock and check the holder again before removing the first.
    const removal = tryLock(`${path}.removal`);
    if ("heldBy" in removal) return removal;
    const current = holderOf(path);
    if (current && !isAlive(current)) rmSync(path);
    removal.release();
  }
  return { release: () => rmSync(path, { force: true }) };
}

function tryCreate(path: string): boolean {
  const own = partialPathFor(path);
  writeFileSync(own, JSON.stringify({ pid: process.pid, host: hostname(), started: startOf(process.pid) }));
  try {
    // A hard link appears atomically with its full contents, whereas a new file is briefly empty.
    linkSync(own, path);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    return false;
  } finally {
    rmSync(own);
  }
}

/** Returns undefined if there is no lock. An unreadable lock gets an empty host name, so its holder counts as dead. */
function holderOf(path: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Holder;
  } catch (error) {
    return codeOf(error) === "ENOENT" ? undefined : { pid: 0, host: "" };
  }
}

/** A holder on another host counts as dead, because its lock must have come here in a copied or cached folder. */
function isAlive({ pid, host, started }: Holder): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
  }
  return startOf(pid) === started;
}

/** Returns the start time of a process, or undefined for a zombie or on a system without /proc. */
function startOf(pid: number): string | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1)?.split(" ");
    return fields?.[0] === "Z" ? undefined : fields?.[19];
  } catch {
    return undefined;
  }
}
