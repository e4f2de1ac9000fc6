import { smallResources, withResourcesInline } from "../../mlir-edit/edits/resources.ts";
import { sweepProgram, type Pass } from "../search/pass.ts";

export const resources: Pass = {
  name: "resources",
  description: "write small resources inline",
  run: (search) => sweepProgram(search, smallResources, withResourcesInline),
};
