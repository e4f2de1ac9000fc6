/** Reads MLIR's diagnostics and a linker's errors from a stream of lines, in bounded memory. */
import type { Location } from "../../mlir-edit/ir/locations.ts";
import { clip } from "../../system/text.ts";
import {
  DISPATCH_NAME,
  isFollowOn,
  isFromCodegen,
  isFromTranslation,
  isFromVmConversion,
} from "../../toolchains/messages.ts";
import type { FailureData, ToolOutput } from "../kinds/kind.ts";
import { normalize, withoutPrintedIr } from "./normalize.ts";

const HEADER = /^(?:(\S.*?:\d+(?::\d+)?|loc\(.*?\)|[\w./-]+): )??(error|warning|note|remark): (.*)$/;
const LINKER = /(^|[/.-])(lld|ld|ld64|lld-link|wasm-ld)(\.exe)?$/;
const UNDEFINED_SYMBOL = /undefined (?:hidden )?symbol: (\S+)/;
const PLACE = /"([^"]+)":(\d+)|^(?:>>> referenced by )?([^"]+?):(\d+)(?::\d+)?(?: \(.*)?$/g;
const GENERIC_OP = /"(\w+\.[\w.]+)"\(/;
const NAMED_OP = /'(\w+\.[\w.]+)'|operation: (\w+\.[\w.]+)/;
/** Matches the name of another framework's op inside the op that wraps it, in generic or custom syntax. */
const WRAPPED_OP = /(?:\bname = |torch\.operator |call_target_name = )"([^"]+)"|custom_call @([\w.$]+)/;
const WRAPPER = /^torch\.operator$|\.custom_call$/;

/** The key that all linker errors share, because a link is one failure however many symbols are missing. */
const LINK = "\0link";
const MAX_FAILURES = 100;
const MAX_LOCATIONS = 32;
const MAX_DETAIL_LINES = 12;

interface Entry {
  readonly message: string;
  readonly isLinker: boolean;
  readonly lines: string[];
  readonly locations: Location[];
  currentOp?: string;
  wrappedOp?: string;
  awaitsOp?: boolean;
  /** True if the diagnostic prints its op on separate lines, which MLIR does for an op with regions. */
  hasRegions?: boolean;
  /** The text of the op that the diagnostic is about, if that is printed on one line. */
  printedOp?: string;
  /** True if the op that the diagnostic prints has the op of the error before it inside. */
  holdsCause?: boolean;
}

export class DiagnosticReader {
  private readonly roots = new Map<string, FailureData>();
  /** Maps an error's text, with numbers removed, to the root error that it was counted as and its number of repeats. */
  private readonly repeats = new Map<string, { root: string; count: number }>();
  private entry?: Entry;
  private lastRoot?: string;
  /**
   * The most recent root error. The field is cleared when the tool reports that it gives up on that part of the
   * program.
   */
  private cause?: FailureData;
  private printedCause?: string;
  /** An error that is only the consequence of another error. It is reported only if no root error was found. */
  private followOn?: FailureData;

  line(text: string): void {
    const [, place = "", severity, message = ""] = HEADER.exec(text) ?? [];
    if (severity !== undefined && severity !== "note") {
      this.close();
      if (severity === "error")
        this.entry = {
          message: message.replace(/^unexpected error: /, ""),
          isLinker: LINKER.test(place),
          lines: [],
          locations: [],
        };
    }
    const { entry } = this;
    if (!entry) return;
    if (entry.lines.length < MAX_DETAIL_LINES) entry.lines.push(clip(text, 400));
    if (entry.locations.length < MAX_LOCATIONS) {
      entry.locations.push(...locationsIn(text.startsWith(">>> referenced by") ? text : place));
    }
    if (entry.lines.length <= 2) entry.wrappedOp ??= wrappedOpIn(text);
    entry.hasRegions ||= message.trim() === "see current operation:";
    entry.printedOp ??= /^see current operation: (\S.*)/.exec(message)?.[1];
    entry.holdsCause ||= !!entry.hasRegions && text.trim() === this.printedCause;
    entry.awaitsOp ||= entry.currentOp === undefined && message.startsWith("see current operation");
    if (entry.awaitsOp && GENERIC_OP.test(text)) {
      entry.currentOp = GENERIC_OP.exec(text)?.[1];
      entry.wrappedOp = wrappedOpIn(text) ?? entry.wrappedOp;
      entry.awaitsOp = false;
    }
  }

  finish(): Pick<ToolOutput, "diagnostics" | "linkErrors"> {
    this.close();
    if (this.roots.size === 0) return { diagnostics: this.followOn ? [this.followOn] : [], linkErrors: [] };
    const link = this.roots.get(LINK);
    return {
      diagnostics: [...this.roots.values()].filter((root) => root !== link),
      linkErrors: link ? [link] : [],
    };
  }

  private close(): void {
    const { entry } = this;
    this.entry = undefined;
    if (!entry) return;
    const text = `${entry.currentOp} ${entry.wrappedOp} ${entry.message.replace(/(?<![a-z\d])\d+/gi, "")}`;
    const repeat = this.repeats.get(text);
    // One bug can be reported once for each of 100,000 ops. Repeats after the first few add no information.
    if (repeat && repeat.count++ >= MAX_LOCATIONS) return void (this.lastRoot = repeat.root);

    const failure = toFailure(entry);
    if (isFollowOn(entry.message)) this.cause = undefined;
    if (isFollowOn(entry.message) || (this.cause && followsFrom(this.cause, failure, entry))) {
      if (!this.followOn?.locations.length) this.followOn = failure;
      const phase = {
        inCodegen: isFromCodegen(failure.message),
        inTranslation: isFromTranslation(failure.message),
        afterCodegen: isFromVmConversion(failure.message) || undefined,
      };
      if (this.lastRoot !== undefined) this.add(this.lastRoot, { ...failure, ...phase });
      return;
    }
    [this.cause, this.printedCause] = [failure, entry.printedOp];
    this.lastRoot = entry.isLinker ? LINK : failure.key;
    this.add(this.lastRoot, failure);
    if (!repeat && this.repeats.size < MAX_FAILURES)
      this.repeats.set(text, { root: this.lastRoot, count: 1 });
  }

  private add(key: string, failure: FailureData): void {
    const known = this.roots.get(key);
    if (!known) return void (this.roots.size < MAX_FAILURES && this.roots.set(key, failure));
    const merge = <T>(a: readonly T[] = [], b: readonly T[] = []): T[] =>
      [...new Set([...a, ...b])].slice(0, MAX_LOCATIONS);
    this.roots.set(key, {
      ...known,
      locations: merge(known.locations, failure.locations),
      dispatches: merge(known.dispatches, failure.dispatches),
      symbols: known.symbols && merge(known.symbols, failure.symbols),
      inCodegen: known.inCodegen || failure.inCodegen,
      inTranslation: known.inTranslation || failure.inTranslation,
      afterCodegen: known.afterCodegen ?? failure.afterCodegen,
    });
  }
}

/**
 * Returns true if an error only repeats `cause`. Each caller that a failure propagates through reports it again: on the
 * same op, on an enclosing op, or on the transform op that was being applied. Independent errors come in program order,
 * so they never point to an earlier line of the file.
 */
function followsFrom(
  cause: FailureData,
  { key, op, locations: [here] }: FailureData,
  { hasRegions, holdsCause }: Entry,
): boolean {
  const [there] = cause.locations;
  if (!here || !there || key === cause.key) return false;
  if (holdsCause || op?.startsWith("transform.")) return true;
  if (here.file !== there.file) return false;
  return here.line === there.line
    ? (op !== undefined && op === cause.op) || !!hasRegions
    : here.line < there.line && !!hasRegions;
}

function toFailure(entry: Entry): FailureData {
  const { message, locations } = entry;
  const details = entry.lines.join("\n");
  const common = {
    stage: "compile",
    details,
    locations,
    dispatches: [...new Set(details.match(DISPATCH_NAME))],
  } as const;
  if (entry.isLinker) {
    const symbol = UNDEFINED_SYMBOL.exec(message)?.[1];
    const key = symbol === undefined ? normalize(message) : `undefined symbol: ${symbol}`;
    return {
      ...common,

      key,
      message,
      symbols: symbol === undefined ? undefined : [symbol],
      inCodegen: true,
    };
  }
  const headline = withoutPrintedIr(message);
  const [, quoted, bare] = NAMED_OP.exec(headline) ?? [];
  const named = quoted ?? bare ?? entry.currentOp;
  const op = named !== undefined && WRAPPER.test(named) ? (entry.wrappedOp ?? named) : named;
  const suffix = op === undefined || headline.includes(op) ? "" : ` (${op})`;
  return {
    ...common,

    key: normalize(message) + suffix,
    message: clip(headline, 300) + suffix,
    op,
  };
}

function wrappedOpIn(text: string): string | undefined {
  const [, quoted, symbol] = WRAPPED_OP.exec(text) ?? [];
  return quoted ?? symbol;
}

function locationsIn(place: string): Location[] {
  return [...place.matchAll(PLACE)]
    .map((match) => ({ file: match[1] ?? match[3] ?? "", line: Number(match[2] ?? match[4]) }))
    .filter(({ line }) => line > 0);
}
