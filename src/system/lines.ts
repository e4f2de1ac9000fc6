import { stripVTControlCharacters } from "node:util";

const MAX_LINE = 4096;
const NEWLINE = 10;

/**
 * Splits a stream into lines and strips colour codes. Long lines are truncated, because compilers can print a whole
 * weight tensor on one line.
 */
export class LineSplitter {
  private pending: Buffer[] = [];
  private length = 0;

  constructor(private readonly onLine: (line: string) => void) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.collect(chunk.subarray(start, end));
      this.emit();
      start = end + 1;
    }
    this.collect(chunk.subarray(start));
  }

  end(): void {
    if (this.length > 0) this.emit();
  }

  private collect(part: Buffer): void {
    if (this.length < MAX_LINE && part.length > 0)
      this.pending.push(part.subarray(0, MAX_LINE - this.length));
    this.length += part.length;
  }

  private emit(): void {
    const line =
      Buffer.concat(this.pending).toString().replace(/\r$/, "") + (this.length > MAX_LINE ? " [...]" : "");
    this.pending = [];
    this.length = 0;
    this.onLine(line.includes("\x1b") ? stripVTControlCharacters(line) : line);
  }
}

const HEAD_BYTES = 48_000;
const TAIL_BYTES = 16_000;

/** Keeps only the first and last lines of an output, so that an output of any size takes bounded memory. */
export class Excerpt {
  private head = "";
  private tail: string[] = [];
  private tailBytes = 0;
  private omitted = 0;

  add(line: string): void {
    if (this.head.length < HEAD_BYTES) {
      this.head += `${line}\n`;
      return;
    }
    this.tail.push(`${line}\n`);
    this.tailBytes += line.length + 1;
    if (this.tailBytes > 2 * TAIL_BYTES) this.trim();
  }

  get text(): string {
    this.trim();
    return (
      this.head + (this.omitted > 0 ? `[... ${this.omitted} lines left out ...]\n` : "") + this.tail.join("")
    );
  }

  private trim(): void {
    let dropped = 0;
    while (this.tailBytes > TAIL_BYTES) this.tailBytes -= this.tail[dropped++]?.length ?? 0;
    this.tail = this.tail.slice(dropped);
    this.omitted += dropped;
  }
}
