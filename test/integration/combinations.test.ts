/** Every feature is tried in every situation, because each has its own way of opening a job or a stored result. */
import { existsSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { BUGS, CURE, OFFLINE, SITUATIONS } from "../support/situations.ts";
import { until, workspace } from "../support/workspace.ts";

const opsIn = ({ text }) => text.match(/\b(bug|demo)\.\w+/g);

/** A workspace for one situation, with what the features do in it and ask of it. */
function placeFor(situation) {
  const { model, files, tools, options, command } = situation;
  const place = workspace({ "model.mlir": model, ...files, ...tools(BUGS) });
  const start = (args, env) => place.shrink(args, { env: { ...OFFLINE, ...env } });
  const argsFor = (input) => ["-j", "1", ...options, "--", ...command(input)];

  /** A wrong status is shown with all that the command has said. */
  const ends = async (status, running) => {
    const { exitCode, stdout, stderr } = await running;
    const said = `${stdout}\n${stderr}`;
    expect(said).not.toContain("Internal error");
    expect(exitCode, said).toBe(status);
    return said;
  };

  const install = (folder, bugs) => {
    for (const [name, contents] of Object.entries(tools(bugs)))
      place.write(name.replace(/^bin/, folder), contents);
  };

  /** The first failure must be `bug.a` alone, filed with all that it needs. */
  const expectReproducer = (folder = "out") => {
    const { complete, failures } = place.result(folder);
    const [failure] = failures;
    expect([complete, failure]).toMatchObject([
      true,
      { kind: "diagnostic", message: "cannot lower", verified: true, ...situation.failure },
    ]);
    expect(opsIn(failure)).toEqual(["bug.a"]);
    for (const name of ["repro.mlir", "repro.sh", "issue.md"])
      expect(place.read(folder, failure.dir, name)).toMatch(situation.repeats);
    return failure;
  };

  const reduce = (...more) => start(["-o", "out", ...more, ...argsFor("model.mlir")]);
  const night = (output, ...more) => start(["batch", "models", "-o", output, ...more, ...argsFor("{}")]);
  const messages = () => place.result().failures.map(({ message }) => message);
  return { ...place, situation, start, ends, install, expectReproducer, reduce, night, messages };
}

async function plain({ ends, reduce, expectReproducer, messages, result }) {
  await ends(0, reduce());
  expectReproducer();
  expect([messages(), result().remainder]).toEqual([["cannot lower"], undefined]);
}

async function all({ situation, ends, reduce, expectReproducer, messages, result }) {
  await ends(0, reduce("--all"));
  expectReproducer();
  for (const hidden of result().failures.slice(1))
    expect([hidden.verified, opsIn(hidden), hidden.text]).toEqual([
      true,
      ["bug.b"],
      expect.stringMatching(situation.repeats),
    ]);
  expect({ messages: messages(), remainder: result().remainder }).toEqual(situation.all);
}

async function explain({ ends, reduce, start, expectReproducer, read }) {
  await ends(0, reduce());
  const said = await ends(0, start(["explain", "out", "-j", "1"]));
  const { dir, explanation } = expectReproducer();
  expect(explanation, said).toMatchObject({ workarounds: [{ flags: [CURE], checkedOn: "input" }] });
  expect(read("out", dir, "issue.md")).toContain(CURE);
}

async function releases({ ends, reduce, start, install, expectReproducer, path, read }) {
  for (const [release, bugs] of Object.entries({ "9.9.9": BUGS, "9.9.10": BUGS, "9.9.11": "" }))
    install(`cache/mlir-shrink/iree-${release}`, bugs);
  const among = (list) =>
    ends(0, start(["releases", "out", "--among", list], { XDG_CACHE_HOME: path("cache") }));
  await ends(0, reduce());

  expect((await among("9.9.10")).match(/(still fails|is fixed) in [\d.]*\d/g)).toEqual([
    "still fails in 9.9.10",
  ]);
  expect((await among("9.9.10,9.9.11")).match(/(still fails|is fixed) in [\d.]*\d/g)).toEqual([
    "is fixed in 9.9.11",
  ]);
  const issue = read("out", expectReproducer().dir, "issue.md");
  expect([issue.includes("is fixed in 9.9.11"), issue.includes("still fails")]).toEqual([true, false]);
}

const resume =
  ({ keepsJournal }) =>
  async ({ ends, reduce, expectReproducer, messages, result, path, read, write }) => {
    write("bin/hold", "");
    const run = reduce();
    await until(() => existsSync(path("bin/stuck")) || run.exitCode !== null);
    run.kill("SIGINT");
    await ends(130, run);
    expect(result()).toMatchObject({
      complete: false,
      failures: [{ text: expect.stringContaining("bug.a") }],
    });

    rmSync(path("bin/hold"));
    if (!keepsJournal) rmSync(path("out/.mlir-shrink/journal.jsonl"));
    write("bin/whole.log", "");
    await ends(0, reduce());
    expectReproducer();
    expect(messages()).toEqual(["cannot lower"]);
    // Only the journal can spare the run another compile of the whole input.
    expect({ compilesWholeInput: read("bin/whole.log") !== "" }).toEqual({
      compilesWholeInput: !keepsJournal,
    });
  };

async function batchOverThreeNights({ situation, ends, night, install, expectReproducer, result, write }) {
  write("models/bad.mlir", situation.model);
  write("models/good.mlir", situation.model.replaceAll("bug.", "demo."));
  const overview = (folder) => {
    const { failures, fixed, jobs } = result(folder);
    return {
      bugs: [...failures, ...fixed].map(({ status, message }) => `${status}: ${message}`),
      jobs: jobs.map(({ name, outcome }) => `${name} ${outcome}`),
    };
  };
  const blocked = ["bad.mlir fails", "good.mlir passes"];

  await ends(0, night("first"));
  expectReproducer("first");
  expect(overview("first")).toEqual({ bugs: ["new: cannot lower"], jobs: blocked });

  await ends(0, night("second", "--baseline", "first/summary.json"));
  expectReproducer("second");
  expect(overview("second")).toEqual({ bugs: ["known: cannot lower"], jobs: blocked });
  expect(result("second").reductions).toBe(0);

  install("bin", "");
  await ends(0, night("third", "--baseline", "second/summary.json"));
  expect(overview("third")).toEqual({
    bugs: ["fixed: cannot lower"],
    jobs: ["bad.mlir passes", "good.mlir passes"],
  });
}

/** A batch that took Python for the compiler would run each model as a script, and file the syntax error as a bug. */
async function batchWithWrapper({ situation, night, result, write }) {
  write("models/bad.mlir", situation.model);
  await night("first");
  const { jobs, failures } = result("first");
  expect([jobs[0].failures, failures]).toMatchObject([
    [{ message: "cannot lower" }],
    [{ opKinds: ["bug.a"] }],
  ]);
}

const FEATURES = Object.entries({
  "a plain run": plain,
  "--all": all,
  explain,
  releases,
  "resuming after Ctrl-C": resume({ keepsJournal: true }),
  "resuming without the journal": resume({ keepsJournal: false }),
  "a batch": (place) => (place.situation.isScript ? batchWithWrapper(place) : batchOverThreeNights(place)),
});

describe.each(SITUATIONS)("with %s", (_situation, situation) => {
  it.each(FEATURES)("%s", (_feature, feature) => feature(placeFor(situation)));
});
