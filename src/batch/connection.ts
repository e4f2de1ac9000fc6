import { fileURLToPath } from "node:url";
import type * as BullMq from "bullmq";
import type { Redis } from "ioredis";
import { codeOf, EnvironmentError, messageOf, UsageError } from "../system/errors.ts";
import { quoteWords } from "../system/shell.ts";

/** Node finds packages that are installed in this folder, however mlir-shrink itself was installed. */
const CODE_FOLDER = fileURLToPath(new URL("..", import.meta.url));

export const QUEUE_NAME = "mlir-shrink";

export interface Connection {
  readonly bullmq: typeof BullMq;
  readonly redis: Redis;
}

/**
 * Connects to the queue. Its packages are optional and imported on demand, because a batch on one machine needs
 * neither.
 */
export async function connect(url: string, commandTimeout?: number): Promise<Connection> {
  if (!/^(rediss?|valkeys?):\/\//.test(url) || !URL.canParse(url))
    throw new UsageError("--queue takes a URL such as redis://host:6379.");
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(
    (error: unknown) => {
      if (codeOf(error) !== "ERR_MODULE_NOT_FOUND") throw error;
      throw new UsageError(
        `--queue needs two more packages beside mlir-shrink. Run: npm install bullmq@6 ioredis@6 --no-save --prefix ${quoteWords([CODE_FOLDER])}`,
      );
    },
  );
  const redis = new Redis(url.replace(/^valkey/, "redis"), {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    commandTimeout,
  });
  let reason = "";
  redis.on("error", (error) => (reason = messageOf(error)));
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    redis.disconnect();
    // Only the host is shown, because the URL may hold a password.
    throw new EnvironmentError(
      `Cannot reach the queue at ${new URL(url).host}: ${reason || messageOf(error)}`,
    );
  }
  return { bullmq, redis };
}
