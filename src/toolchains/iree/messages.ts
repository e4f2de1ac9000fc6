/** What IREE's own messages mean. */

/** Errors that only say that an earlier one has happened. */
const FOLLOW_ON = new RegExp(
  [
    "failed to run (translation|configuration|preprocessing) of source executable",
    "failed to (translate|serialize|configure|link) executable",
    "failed to translate the MLIR LLVM dialect",
    "conversion to vm\\.module failed",
    "failed to run pass pipeline",
    "Failures have been detected while processing an MLIR pass pipeline",
    "A signal was caught while processing the MLIR module",
    "too many errors emitted",
  ].join("|"),
);

export const isFollowOn = (message: string): boolean => FOLLOW_ON.test(message);

/** Names that the compiler makes up from the function's name and a counter. */
export const DISPATCH_NAME = /(?<![\w$.])[\w$.]*dispatch_\d+[\w$]*/g;

export const CRASH_BANNER = /include the crash backtrace|^Stack dump\b/;

/** The tool rejects its command line, whatever the program. */
export const BAD_FLAG =
  /Unknown command line argument|for the --?[\w-]+ option:|Too many positional arguments|target (backend|device) '.*' (not registered|not found)|unknown flag/i;

const CODEGEN = /of source executable|failed to (translate|serialize|link) executable/;

export const isFromCodegen = (message: string): boolean => CODEGEN.test(message);

export const isFromTranslation = (message: string): boolean => message.includes("of source executable");

export const NO_TARGET =
  /no HAL devices (defined|specified)|no target (backends|devices) (are )?specified|does not contain a vm\.module/;

/** How MLIR's parser complains, for when no `opt` tool can be asked. */
export const PARSE_ERROR =
  /^(expected (operation name|'.'|SSA|non-function type|attribute|bare identifier)|unexpected character|custom op '.*' is unknown|use of undeclared SSA|unbalanced '|Dialect `\w+' not found)/;

/** A later stage of a pipeline meets what an earlier one should have lowered. */
export const isNotLowered = (message: string): boolean =>
  PARSE_ERROR.test(message) ||
  /LLVM Translation failed for operation|LLVMTranslationDialectInterface/.test(message);

const NO_DEVICE = /creating (driver for )?device|no driver '|HAL device `\w+` not found or unavailable/;

export const lacksDevice = (failure?: { stage: string; details: string }): boolean =>
  failure?.stage === "run" && NO_DEVICE.test(failure.details);

/** How the runtime says that the fault is in the run command, and what to do about it. */
export const BAD_RUN: readonly (readonly [RegExp, string])[] = [
  [
    /no function `|looking up function|function= ?flag|no exported functions/i,
    "The function does not exist. Check --function in --run",
  ],
  [
    /input list and function mismatch|(element type|encoding|shape rank|shape dimension \d+) mismatch.*buffer_view\.assert|parsing (function )?input/,
    "The inputs do not fit the function's signature. Check the --input flags in --run",
  ],
  [
    /bytecode version mismatch|required module features|required module '\w+' version mismatch/,
    "The runner cannot load this compiler's modules. Name one of the same release in --run",
  ],
  [
    /FlatBuffer (length prefix out of bounds|data is not present)/,
    "What the compiler writes is not a module that can be run. Check that the command has -o, and no flag such as --compile-to",
  ],
  [NO_DEVICE, "The device is not there, or does not suit the target. Check --device and its driver in --run"],
  [/FLAGS ERROR|flag '.*' not recognized/, "The runner rejects a flag. Correct it in --run"],
  [
    /required module 'io_parameters'|no parameter found in index|no provider registered that handles scope/,
    "The module's parameters are missing. Check --parameters in --run",
  ],
];

const ELIDED = /elided attributes? cannot be serialized|resource (data missing|does not exist)|__elided__/;

/** Whether the compiler complains that weights were left out of the file when it was printed. */
export const lacksWeights = ({ message }: { message: string }): boolean => ELIDED.test(message);
