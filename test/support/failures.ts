import { OutputReader } from "../../src/oracle/parse/output.ts";

/** The failures of a tool that prints `output` and then ends in this way. */
export function failuresOf(output, result = { exitCode: 1 }, stage = "compile") {
  const reader = new OutputReader(stage);
  for (const line of output.split("\n")) reader.line(line);
  return reader.failures({ output, ...result });
}

/** A failure as `summary.json` has it. */
export const failureSummary = (fields = {}) => ({
  dir: "1-vmvx-bad-layout",
  kind: "diagnostic",
  message: "bad layout",
  key: "bad layout",
  op: "demo.pack",
  opKinds: ["demo.pack"],
  targets: ["vmvx"],
  ops: { before: 90, after: 1 },
  tool: "iree-compile",
  compiler: "9.9.9",
  compile: [],
  keepsData: false,
  verified: true,
  notes: [],
  ...fields,
});

export const bug = (fields = {}) =>
  failureSummary({ id: "bad-layout-1", dir: "bugs/bad-layout-1", status: "new", jobs: ["a"], ...fields });

/** One failure of one job of a batch. */
export const jobFailure = (name, symptom = {}, opKinds = ["demo.pack"]) => ({
  job: { name },
  opKinds,
  symptom: {
    kind: "diagnostic",
    key: "bad layout",
    identity: "bad layout",
    blamed: "demo.pack",
    seconds: 1,
    ...symptom,
  },
});
