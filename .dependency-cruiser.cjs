/** What each folder of `src` may import besides itself. docs/architecture.md says why. */
const LAYERS = {
  "mlir-edit": [],
  system: [],
  tensors: ["mlir-edit/types"],
  iree: ["system/", "tensors/"],
  reduce: ["mlir-edit/", "tensors/", "system/(flags|hash)"],
  oracle: ["mlir-edit/", "tensors/", "system/", "iree/", "reduce/case"],
  report: ["mlir-edit/", "tensors/", "system/", "iree/", "oracle/"],
  steps: ["mlir-edit/", "tensors/", "system/", "iree/", "oracle/", "reduce/", "report/", "options"],
};

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    ...Object.entries(LAYERS).map(([layer, allowed]) => ({
      name: `layer-${layer}`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[`${layer}/`, ...allowed].join("|")})` },
    })),
    {
      name: "editing-starts-no-process",
      severity: "error",
      from: { path: "^src/(mlir-edit|reduce)/" },
      to: { path: "child_process|execa" },
    },
    {
      name: "only-the-cli-uses-the-cli",
      severity: "error",
      from: { pathNot: "^src/cli/" },
      to: { path: "^src/cli/" },
    },
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
};
