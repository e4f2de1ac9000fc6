/**
 * The rewrites `definitions` and `identities` ask the model's framework how an op is computed. The code that answers is
 * in `python/frameworks/patch_NAME.py`.
 */
import { withSmallResourcesInline } from "../../mlir-edit/edits/resources.ts";
import { inlined, outlined } from "../../mlir-edit/edits/outline.ts";
import { hasTrait, isConstant, isSupport, kindOf } from "../../mlir-edit/ir/traits.ts";
import type { Op } from "../../mlir-edit/ir/ir.ts";
import { parse } from "../../mlir-edit/syntax/parse.ts";
import type { Rewrite } from "../rewrite.ts";

const givesTensors = ({ results }: Op): boolean => results.some(({ type }) => type.includes("tensor"));

/** ONNX's definitions read settings from small tensors. The other frameworks take every tensor as data. */
const isSettingOp = (op: Op): boolean =>
  op.name === "torch.prim.ListConstruct" ||
  (isSupport(op) && (!givesTensors(op) || (isConstant(op) && hasTrait(op, "opaque"))));

const fromFramework = (source: "definitions" | "identities"): Rewrite => ({
  async propose(op, { program, framework, signal }) {
    if (!framework?.framework.ops.test(kindOf(op)) || !givesTensors(op) || op.regions.length > 0) return [];
    const alone = outlined(program, op, isSettingOp);
    const call = {
      ...alone,
      program: withSmallResourcesInline(alone.program),
    };
    return (await framework.replacements(call, source, { signal })).flatMap(
      ({ how, text, decomposition }) => {
        const replacing = inlined(parse({ text }), alone.args, alone.results);
        return replacing ? { how, ops: replacing, decomposition: decomposition ?? undefined } : [];
      },
    );
  },
});

/** PyTorch's decompositions and composite kernels, and ONNX's function bodies. */
export const definitions = fromFramework("definitions");

/** The identities of this project, for ops that the framework does not define by others. */
export const identities = fromFramework("identities");
