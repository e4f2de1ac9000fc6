/**
 * Recognises the tools' error messages. Code outside `toolchains/` uses this file, so that it need not know which tool
 * prints which message.
 */
export {
  BAD_RUN,
  DISPATCH_NAME,
  isFromCodegen,
  isFromTranslation,
  isFromVmConversion,
  lacksDevice,
  lacksWeights,
  NO_TARGET,
  UNDECLARED_DEVICE,
} from "./iree/messages.ts";
import { IREE_BAD_FLAG, IREE_FOLLOW_ON } from "./iree/messages.ts";

const MLIR_FOLLOW_ON =
  /Failures have been detected while processing an MLIR pass pipeline|A signal was caught while processing the MLIR module|too many errors emitted/;

/** Whether an error only says that an earlier error has happened. */
export const isFollowOn = (message: string): boolean =>
  MLIR_FOLLOW_ON.test(message) || IREE_FOLLOW_ON.test(message);

const LLVM_BAD_FLAG =
  /Unknown command line argument|for the --?[\w-]+ option:|Too many positional arguments/i;

/** Whether a line says that the tool rejects its command line, whatever the program is. */
export const rejectsFlag = (line: string): boolean => LLVM_BAD_FLAG.test(line) || IREE_BAD_FLAG.test(line);

/** Matches the errors of MLIR's parser. When no `opt` tool can verify an input, such an error marks it as invalid. */
export const PARSE_ERROR =
  /^(expected (operation name|'.'|SSA|non-function type|attribute|bare identifier)|unexpected character|custom op '.*' is unknown|use of undeclared SSA|unbalanced '|Dialect `\w+' not found)/;

/** Whether a later stage of a pipeline has met an op that an earlier stage should have lowered. */
export const isNotLowered = (message: string): boolean =>
  PARSE_ERROR.test(message) ||
  /LLVM Translation failed for operation|LLVMTranslationDialectInterface/.test(message);

export const CRASH_BANNER = /include the crash backtrace|^Stack dump\b/;

export const BYTECODE_PRODUCER = /in bytecode version \d+ produced by: (.*)/;
export const BYTECODE_ENDS_EARLY =
  /^attempting to parse .*(remain|at the end of the bytecode)|^missing data for top-level section/;

/** Matches the location and the function that LLVM's back end puts before an error. */
export const LLVM_PLACE = /^\S+: in function \S+ .*?\): /;
