import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "./errors.ts";
import { partialPathFor } from "./files.ts";

interface Holder {
  readonly pid: number;
  readonly host: string;
  /** Tells the holder from a later process that has been given its id. */
  readonly started?: string;
}

/** Takes the lock at `path`, unless a live process has it. A killed holder's lock is taken over. */
export function tryLock(path: string): { release(): void } | { heldBy: number } {
  while (!tryCreate(path)) {
    const holder = holderOf(path);
    if (holder && isAlive(holder)) return { heldBy: holder.pid };
    // Two runs can both find the holder dead, and the slower would remove the new lock of the faster. So the removal
    // is done under a second lock, and after another look.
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
    // A link appears with its contents whole, which a new file does not.
    linkSync(own, path);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    return false;
  } finally {
    rmSync(own);
  }
}

/** Undefined if there is no lock. One that cannot be read is from no host, and so counts as dead. */
function holderOf(path: string): Holder | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8")) as Holder;
  } catch (error) {
    return codeOf(error) === "ENOENT" ? undefined : { pid: 0, host: "" };
  }
}

/** A lock from another host came here with a copied or cached folder. */
function isAlive({ pid, host, started }: Holder): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
  }
  return startOf(pid) === started;
}

/** When a process started. Undefined for a zombie, or where there is no /proc. */
function startOf(pid: number): string | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1)?.split(" ");
    return fields?.[0] === "Z" ? undefined : fields?.[19];
  } catch {
    return undefined;
  }
}
