// Lets `npm test` and `npm run demo` work on a fresh clone: installs the packages if they are missing, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = changed("node_modules/.package-lock.json") >= changed("package-lock.json");

// Installing also builds, through the `prepare` script.
const args = isInstalled ? ["run", "--silent", "build"] : ["ci", "--include=dev", "--no-audit", "--no-fund"];
process.exit(spawnSync("npm", args, { stdio: ["ignore", 2, 2] }).status ?? 1);
