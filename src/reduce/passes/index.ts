import type { TextModule } from "../../mlir-edit/text/text-module.ts";
import type { Schedule } from "../search/schedule.ts";
import { advance } from "./advance.ts";
import { unusedArguments } from "./arguments.ts";
import { attributes } from "./attributes.ts";
import { blockArguments, branches } from "./branches.ts";
import { buffers } from "./buffers.ts";
import { chunks } from "./chunks.ts";
import { constants } from "./constants.ts";
import { extract } from "./extract.ts";
import { flags, pipeline } from "./flags.ts";
import { fold } from "./fold.ts";
import { forward } from "./forward.ts";
import { hoist, inline } from "./hoist.ts";
import { inputs } from "./inputs.ts";
import { bindings } from "./iree/bindings.ts";
import { dispatches } from "./iree/dispatches.ts";
import { lanes } from "./lanes.ts";
import { lift } from "./lift.ts";
import { names } from "./names.ts";
import { ops, support } from "./ops.ts";
import { resources } from "./resources.ts";
import { outputs, results } from "./results.ts";
import { sample } from "./sample.ts";
import { shapes } from "./shapes.ts";
import { signatures } from "./signatures.ts";
import { slice, wideSlice } from "./slice.ts";
import { symbols } from "./symbols.ts";
import { textForward } from "./text-forward.ts";
import { textBranches, textStatements } from "./text.ts";
import { weights } from "./weights.ts";

/** The schedule lists every pass in running order. Passes that can remove much with few tests come first. */
export const PASSES: Schedule = {
  structure: [
    slice,
    sample,
    wideSlice,
    lift,
    extract,
    dispatches,
    outputs,
    chunks,
    ops,
    fold,
    results,
    symbols,
    weights,
    inline,
    hoist,
    branches,
    lanes,
    forward,
    support,
    buffers,
    signatures,
    bindings,
    blockArguments,
    unusedArguments,
  ],
  polish: [flags, pipeline, advance, resources, attributes, names, shapes, constants, inputs],
};

/** This is the schedule for text that has no generic form. */
export const TEXT_PASSES: Schedule<TextModule> = {
  structure: [textStatements, textForward, textBranches],
  polish: [flags, pipeline],
};

export const ALL_PASSES = [
  ...new Set([PASSES, TEXT_PASSES].flatMap(({ structure, polish }) => [...structure, ...polish])),
];
