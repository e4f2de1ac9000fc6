import type { Server } from "../../system/process.ts";
import type { Scope } from "../../system/scope.ts";

/** Framework processes that one job of a batch has finished with, and that the next job may take over. */
export class IdleServers<T extends { readonly server: Server }> {
  private readonly byBatch = new WeakMap<Scope, Map<string, T[]>>();

  take(batch: Scope, key: string): T | undefined {
    return this.byBatch.get(batch)?.get(key)?.pop();
  }

  /** Keeps a process until it is taken, or until the batch ends. */
  keep(batch: Scope, key: string, idle: T): void {
    const kept = this.byBatch.get(batch) ?? new Map<string, T[]>();
    if (!this.byBatch.has(batch))
      batch.defer(
        async () => void (await Promise.all([...kept.values()].flat().map(({ server }) => stopped(server)))),
      );
    this.byBatch.set(batch, kept.set(key, [...(kept.get(key) ?? []), idle]));
  }
}

export async function stopped(server: Server): Promise<void> {
  server.stop();
  await server.ended;
}
