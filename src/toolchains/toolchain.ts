import type { Flag } from "../system/flags.ts";
import type { OptionHelp } from "./help.ts";
import type { Tool, ToolLookup } from "./tools.ts";

export type StageKind = "compile" | "run";

/** The flags that make a compile stop early. The list is empty for a full compile. */
export type StopPhase = readonly Flag[];

/** Whether a tool reads its program from standard input and writes its result to standard output, instead of files. */
export interface Streams {
  readonly readsStdin?: boolean;
  readonly writesStdout?: boolean;
}

/** A value for one of the compiler's flags, to be tried as a workaround. */
export interface Setting {
  readonly flag: Flag;
  readonly silencesCheck: boolean;
  /** Whether the flag changes the types that the model computes in, or the hardware on which it can run. */
  readonly narrows: boolean;
}

/**
 * All behaviour that depends on which tool a command runs. A new toolchain starts as `{ ...generic }` and replaces what
 * differs.
 */
export interface Toolchain extends Streams {
  /** Whether the tool transforms a program or runs one. */
  readonly stageKind: StageKind;
  /** The words after the program's name. Without `input` or `output`, the tool uses its standard stream for that. */
  argumentsFor(flags: readonly Flag[], input: string | undefined, output: string | undefined): string[];
  /** Whether the tool executes the program. If so, edits cannot add arguments to the entry function. */
  readonly executes?: boolean;
  /** Whether a flag is known to name a file or folder that the tool writes. Each test then gets its own path for it. */
  writesFiles?(flag: Flag): boolean;
  /** Whether a flag is known to name a large file that the tool only reads, which saves copying it. */
  onlyReads?(flag: Flag): boolean;
  /** The tool is known never to change its input file, which therefore need not be copied. */
  readonly onlyReadsInput?: boolean;
  /** Whether a flag must stay, because without it the command would still fail once the bug is fixed. */
  readonly isEssential?: (flag: Flag) => boolean;
  /** Whether the tool verifies a program before it does anything else with it. */
  readonly verifiesInput?: boolean;
  /** Finds the `opt` tools that may be able to print and verify this tool's programs, the likeliest first. */
  findPrinters?(tool: Tool, lookup: ToolLookup): Promise<Tool[]>;

  /**
   * Whether the tool is the user's test script. A test script exits 0 when the program fails, gets candidates in custom
   * syntax, and is copied beside the reproducer.
   */
  readonly isTestScript?: boolean;

  /** The backend that the flags choose. */
  targetOf?(flags: readonly Flag[]): string | undefined;
  withTarget?(flags: readonly Flag[], target: string): Flag[];
  /** The other backends that the same program could be compiled for, the quickest first. */
  otherTargets?(flags: readonly Flag[]): string[];
  /**
   * The flags for more targets, which are tried only to explain a failure. The last flag of each names the chip.
   * `options` are those that the tool has.
   */
  relatedTargets?(flags: readonly Flag[], options: readonly OptionHelp[]): Flag[][];
  /**
   * Returns flags that may work around a failure, the likeliest first. `clues` holds the failure's pass and message.
   */
  workarounds?(flags: readonly Flag[], options: readonly OptionHelp[], clues: string): Setting[];
  /** Flags that each describe the same kind of target in another way, such as another GPU, the nearest first. */
  otherTargetValues?(flags: readonly Flag[]): Flag[];
  /** Returns a program that every working target can compile, or undefined if these flags take no such program. */
  trivialKernel?(flags: readonly Flag[]): string | undefined;
  /** Whether the flags choose one kind of GPU, although the runtime does not check that the device is of that kind. */
  assumesGpu?(flags: readonly Flag[]): boolean;
  /**
   * For a tool that runs programs, this names the device and the driver that the flags choose, unless that is the CPU.
   */
  describeDevice?(
    tool: Tool,
    flags: readonly Flag[],
    lookup: Pick<ToolLookup, "scope" | "cwd">,
  ): Promise<string | undefined>;
  /** Other flags for the same target, with which a program that fails may pass. */
  controls?(flags: readonly Flag[]): Flag[][];

  /**
   * Returns the phases after which a compile could stop and still show this failure, earliest first. The last phase in
   * the list is certain to show it.
   */
  stopPhases?(
    flags: readonly Flag[],
    failure: { op?: string; inCodegen?: boolean; inTranslation?: boolean; afterCodegen?: boolean },
  ): StopPhase[];
  /** Where a compile could stop before the phases that take most of its time. */
  readonly beforeCodegen?: (flags: readonly Flag[]) => StopPhase;
  readonly singleThreaded?: Flag;
  /** The flags that make the tool print the name of each pass before running it. */
  readonly printsPasses?: readonly Flag[];
  /** Lists the flags that name passes. Only a tool that runs the passes it is given and prints the result has this. */
  listPasses?(tool: Tool, lookup: Pick<ToolLookup, "scope" | "cwd">): Promise<ReadonlySet<string>>;

  /** How to dump the program after each phase, in order to find the first phase that fails. */
  readonly phaseDump?: {
    flags(folder: string): Flag[];
    /** Whether the flags tie the program to this machine, so that the dump is worth reading even if it compiles. */
    usesHost(flags: readonly Flag[]): boolean;
    /** `flags` are those of the compile that wrote the folder. */
    read(folder: string, flags: readonly Flag[]): Promise<PhaseFacts>;
  };
  /** How to dump each dispatch to a file, so that the failing dispatch can be reduced on its own. */
  readonly dispatchDump?: {
    flags(folder: string): Flag[];
    /** Returns the flags that compile one dumped dispatch, or undefined if the program is already such a dispatch. */
    flagsForOne(flags: readonly Flag[]): Flag[] | undefined;
    /** Returns the names of the dispatches that were dumped into a folder. */
    namesIn(folder: string): Promise<string[]>;
  };
  /** How to dump the IR that LLVM's back end gets. */
  readonly llvmDump?: {
    /** The phase in which the back end runs. */
    readonly phase: string;
    flags(folder: string): Flag[];
    /** Returns the files in a dump for which the back end has written no code. */
    unfinishedIn(folder: string): Promise<string[]>;
    /** Returns the flags with which `llc` generates code as the tool does with these flags. */
    llcFlags(flags: readonly Flag[], host: PhaseFacts["host"]): Flag[];
  };
}

export interface PhaseFacts {
  /** The first phase of the compiler that does not complete. */
  readonly phase?: string;
  /** The CPU that `host` stands for, if the compiler reported it. The field is present only when a flag says `host`. */
  readonly host?: { readonly cpu?: string; readonly features?: string };
}
