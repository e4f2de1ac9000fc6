/** Recognises IREE's own error messages. */

/** Matches the errors that only say that an earlier one has happened. */
export const IREE_FOLLOW_ON = new RegExp(
  [
    "failed to run (translation|configuration|preprocessing) of source executable",
    "failed to (translate|serialize|configure|link) executable",
    "failed to translate the MLIR LLVM dialect",
    "conversion to vm\\.module failed",
    "failed to run pass pipeline",
  ].join("|"),
);

/** Matches the names of dispatches, which the compiler makes up from the function's name and a counter. */
export const DISPATCH_NAME = /(?<![\w$.])[\w$.]*dispatch_\d+[\w$]*/g;

export const IREE_BAD_FLAG = /target (backend|device) '.*' (not registered|not found)|unknown flag/i;

const CODEGEN = /of source executable|failed to (translate|serialize|link) executable/;

export const isFromCodegen = (message: string): boolean => CODEGEN.test(message);

export const isFromTranslation = (message: string): boolean => message.includes("of source executable");

export const isFromVmConversion = (message: string): boolean => message.includes("conversion to vm.module");

export const NO_TARGET =
  /no HAL devices (defined|specified)|no target (backends|devices) (are )?specified|does not contain a vm\.module/;

export const UNDECLARED_DEVICE = /promised device that was not declared: #hal\.device\.promise<@([^>,\s]+)/;

const NO_DEVICE = /creating (driver for )?device|no driver '|HAL device `\w+` not found or unavailable/;

export const lacksDevice = (failure?: { stage: string; details: string }): boolean =>
  failure?.stage === "run" && NO_DEVICE.test(failure.details);

/** Each entry matches a runtime error that is the fault of the run command, and gives the advice for it. */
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

const ELIDED =
  /elided attributes? cannot be serialized|resource (data missing|does not exist)|could not find resource blob|__elided__/;

/** The steps that enclose such a complaint add these errors, which on their own may be bugs. */
const AFTER_ELIDED = /failed to serialize|failed to legalize operation '\w+\.constant'/;

/** Whether one of `all` the failures only shows that weights were left out of the file when it was printed. */
export const lacksWeights = (
  { message }: { message: string },
  all: readonly { message: string }[],
): boolean =>
  ELIDED.test(message) || (AFTER_ELIDED.test(message) && all.some((each) => ELIDED.test(each.message)));
