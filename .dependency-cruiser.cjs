const { readFileSync } = require("node:fs");

/** The table of layers in docs/architecture.md is the rule: each row's first cell may import what its last one names. */
const LAYERS = readFileSync(`${__dirname}/docs/architecture.md`, "utf8")
  .split("\n## Layers\n")[1]
  .split("\n## ")[0]
  .split("\n")
  .filter((line) => line.startsWith("| `"))
  .map((line) => {
    const cells = line.split("|").slice(1, -1);
    const pathsIn = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, path]) => path);
    return {
      name: pathsIn(cells[0])[0],
      imports: pathsIn(cells.at(-1)),
    };
  });

const NAMES = LAYERS.map(({ name }) => name);

/** A folder stands for its files, except those in a subfolder that has a row of its own. */
function patternOf(path) {
  const nested = NAMES.filter((name) => name !== path && name.startsWith(path));
  return `^src/${nested.map((name) => `(?!${name})`).join("")}${path}`;
}

module.exports = {
  forbidden: [
    { name: "no-cycles", from: {}, to: { circular: true } },
    { name: "every-file-has-a-layer", from: { path: "^src/", pathNot: NAMES.map(patternOf) }, to: {} },
    ...LAYERS.map(({ name, imports }) => ({
      name: `layer-${name}`,
      from: { path: patternOf(name) },
      to: {
        path: "^src/",
        pathNot: [name, ...imports].map(patternOf),
      },
    })),
    {
      name: "only-system-starts-processes",
      from: { path: "^src/(?!system/)" },
      to: { path: "child_process|execa" },
    },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
};
