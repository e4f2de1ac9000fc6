import { anonymize, privateNames } from "../../mlir-edit/edits/names.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

export const names: Pass = {
  name: "names",
  scheduling: "nearly-always-works",
  description: "replace the model's own names of functions, globals, parameters and resources",
  run: (search) => sweepProgram(search, privateNames, (program, chunk) => anonymize(program, [...chunk])),
};
