import { open } from "node:fs/promises";
import { flag, type Flag } from "../system/flags.ts";

const TAIL_BYTES = 1 << 20;

/** If `path` is an MLIR crash reproducer, the flags that do what its embedded options ask for. */
export async function reproducerFlags(path: string): Promise<Flag[] | undefined> {
  const file = await open(path);
  try {
    const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(TAIL_BYTES), 0, TAIL_BYTES, position);
    const options = /mlir_reproducer: \{(.*)/s.exec(buffer.toString("utf8", 0, bytesRead))?.[1] ?? "";
    const pipeline = /pipeline: "(.*)"/.exec(options)?.[1];
    if (pipeline === undefined) return undefined;
    return [
      flag(
        "pass-pipeline",
        pipeline.replace(/\\(\\|[\dA-F]{2})/g, (_, code: string) =>
          code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
        ),
      ),
      ...(/disable_threading: true/.test(options) ? [flag("mlir-disable-threading")] : []),
      ...(/verify_each: false/.test(options) ? [flag("verify-each", "false")] : []),
    ];
  } finally {
    await file.close();
  }
}
