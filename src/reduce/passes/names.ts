import { anonymize, privateNames } from "../../mlir-edit/edits/names.ts";
import { editing, sweep, type Pass } from "../search/pass.ts";

export const names: Pass = {
  name: "names",
  trait: "nearly-always-works",
  description: "replace the model's own names of functions, globals, parameters and resources",
  run: (search) =>
    sweep(
      search,
      ({ program }) => privateNames(program),
      (chunk) => editing((program) => anonymize(program, chunk)),
    ),
};
