import { clip } from "../../system/text.ts";
import { CRASH_BANNER } from "../../toolchains/messages.ts";
import type { StageKind } from "../../toolchains/toolchain.ts";
import type { FailureData } from "../kinds/kind.ts";
import { normalize } from "./normalize.ts";

/** Matches a stack frame: ` #4 0x7f00deadbeef name`, or `4  libIREECompiler.so 0x7f00deadbeef` without a symbolizer. */
const FRAME = /^\s*(?:#\d+|\d+\s+(\S+))\s+0x([\da-f]{6,16})\b(.*)/;
const SYSTEM_LIBRARY =
  /\blib(c|pthread|stdc\+\+|c\+\+|system_\w+|gcc_s)[.-]|linux-vdso|sysdeps\/|\.\/(nptl|signal|stdlib|assert|string|malloc)\//;
const FATAL =
  /Assertion [`'].* failed|^Assertion failed: |^LLVM ERROR: |^UNREACHABLE executed|^terminate called|^\s*what\(\):|Sanitizer: /;
/** Matches the source file in an `UNREACHABLE` message, or in an assertion message from glibc or macOS. */
const SOURCE_FILE = /([\w.+-]+\.(?:cpp|cc|c|h|hpp|inc))(?::\d+|, line \d+)/;
const SANITIZER_FRAME = /^ in (?!_|operator (?:new|delete))(?:\S+ )*?([\w:~]+)[<(\s]/;
const SANITIZER_FRAMES = 3;
const MAX_FRAMES = 64;
const HANDLER_FRAMES = 3;

interface Frame {
  readonly id: string;
  readonly isSystem: boolean;
  readonly isInLibrary: boolean;
  readonly name?: string;
  readonly text: string;
}

/** Collects the stack and the fatal message that a tool prints when it crashes. */
export class CrashReader {
  private readonly frames: Frame[] = [];
  private fatal?: string;
  /** The last non-empty line before the start of the crash report. */
  private previous = "";
  private lastAddress?: string;
  private sawBanner = false;

  line(text: string): void {
    const [, library = "", address, rest = ""] = FRAME.exec(text) ?? [];
    if (address !== undefined) {
      // Libraries are loaded at random pages, so only the offset within a page is the same from run to run.
      const frame = {
        id: address.slice(-3),
        isSystem: SYSTEM_LIBRARY.test(library + rest),
        isInLibrary: !["", "(error)"].includes((library + rest).trim()),
        name: SANITIZER_FRAME.exec(`${rest} `)?.[1],
        text: clip(text, 200),
      };
      // A symbolizer prints a line for each function that was inlined at one address.
      if (this.frames.length < MAX_FRAMES && address !== this.lastAddress) this.frames.push(frame);
      this.lastAddress = address;
    } else if (FATAL.test(text)) {
      this.fatal = this.fatal?.startsWith("terminate") ? text : (this.fatal ?? text);
    } else if (CRASH_BANNER.test(text) && !this.sawBanner) {
      this.sawBanner = true;
    } else if (!this.sawBanner && this.fatal === undefined && text.trim() !== "") {
      this.previous = text;
    }
  }

  /**
   * Returns the crash, if there was one. `signal` may be undefined even then, because a tool with crash recovery prints
   * the crash but exits normally.
   */
  finish(stage: StageKind, signal: string | undefined): FailureData | undefined {
    const hasCrashed = signal !== undefined || this.sawBanner || this.fatal !== undefined;
    return hasCrashed ? this.describe(stage, signal ?? "a signal") : undefined;
  }

  private describe(stage: StageKind, signal: string): FailureData {
    // An abort or a trap comes right after the line that explains it. The line before a segfault is unrelated.
    const reason =
      this.fatal ?? (/TRAP|ABRT|ILL/.test(signal) && /^\S/.test(this.previous) ? this.previous : "");
    const said = /warning|^EXEC /i.test(reason) ? "" : reason.replace(/^.*?(?=Assertion)/, "").trim();
    const frames = this.ownFrames();
    const place = this.placeOf(reason);
    return {
      stage,
      key: `${signal} ${normalize(said)}`.trim() + (place && ` [in ${place}]`),
      message: said ? `${signal}: ${clip(said, 300)}` : `crashed with ${signal}`,
      details: [this.unreachableMessage, reason, ...frames.slice(0, 12).map(({ text }) => text)]
        .filter(Boolean)
        .join("\n"),
      locations: [],
      frames: frames.map(({ id }) => id),
    };
  }

  /**
   * Describes where the crash happened, to distinguish two crashes with the same message. The description uses names
   * rather than addresses, so that it is the same in other builds of the tool.
   */
  private placeOf(reason: string): string {
    const parts = this.isFromSanitizer
      ? this.frames.flatMap(({ name }) => name ?? []).slice(0, SANITIZER_FRAMES)
      : [SOURCE_FILE.exec(this.fatal === undefined ? "" : reason)?.[1], normalize(this.unreachableMessage)];
    return parts.filter(Boolean).join(", ").replaceAll("]", ")");
  }

  private get isFromSanitizer(): boolean {
    return this.fatal?.includes("Sanitizer: ") ?? false;
  }

  /** `llvm_unreachable` prints its message on the line before `UNREACHABLE executed`. */
  private get unreachableMessage(): string {
    const hasOne =
      this.fatal?.startsWith("UNREACHABLE") && !/^\s|(warning|note|remark): /.test(this.previous);
    return hasOne ? clip(this.previous, 200) : "";
  }

  /**
   * Returns the stack without system frames and without the signal handler's frames. The handler's frames end at the
   * first frame in the C library.
   */
  private ownFrames(): Frame[] {
    // A sanitizer's stack trace has no signal handler frames.
    const handlerEnd = this.isFromSanitizer
      ? 0
      : this.frames.slice(0, 6).findIndex(({ isSystem }) => isSystem);
    const own = this.frames
      .slice(handlerEnd < 0 ? HANDLER_FRAMES : handlerEnd)
      .filter(({ isSystem }) => !isSystem);
    // After a jump through a bad pointer, the trace ends at that address, which differs from run to run.
    return own.length === 1 && !own[0]?.isInLibrary ? [] : own;
  }
}
