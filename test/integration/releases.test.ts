import { expect, it } from "vitest";
import { haystack } from "../support/programs.ts";
import { standIn } from "../support/stand-in.ts";
import { until, workspace } from "../support/workspace.ts";

const BUG = '[ -n "$NEW_CODEGEN$API_TOKEN" ] && has bug.a && fail bug.a "cannot lower"';

/** Has a reproducer from 9.9.9 in `out`, and a cache with that release and these others. */
async function withResult(variable, others, env) {
  const releases = Object.entries({ "9.9.9": BUG, ...others }).map(([release, body]) => [
    `cache/mlir-shrink/iree-${release}/iree-compile`,
    standIn(body)["bin/iree-compile"],
  ]);
  const place = workspace({
    "model.mlir": haystack(6, { 3: "bug.a" }),
    ...standIn(BUG),
    ...Object.fromEntries(releases),
  });
  await place.shrink(["-o", "out", "--", ...variable, "bin/iree-compile", "model.mlir"], { env });
  const issue = `out/${place.result().failures[0].dir}/issue.md`;
  const trace = (more) =>
    place.shrink(["releases", "out", "--among", Object.keys(others).join()], {
      env: { XDG_CACHE_HOME: place.path("cache"), ...more },
    });
  return { ...place, issue, trace };
}

it("keeps the variable that the failure needs, and every word that a person has added", async () => {
  const { trace, read, write, issue } = await withResult(["NEW_CODEGEN=1"], { "9.9.10": BUG });
  expect((await trace()).stdout).toContain("It still fails in 9.9.10");
  write(issue, `${read(issue)}\n### My analysis\n`);
  await trace();
  expect(read(issue).match(/#### Releases|My analysis/g)).toEqual(["#### Releases", "My analysis"]);
  write(issue, read(issue).replace("| 9.9.10 | fails |", "| 9.9.10 | fails, on my laptop too |"));
  await trace();
  expect(read(issue)).toContain("on my laptop too");
});

it("asks for a value that was withheld, and then uses it", async () => {
  const { trace } = await withResult(["API_TOKEN=hunter2"], { "9.9.10": BUG });
  expect(await trace()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("API_TOKEN") });
  expect((await trace({ API_TOKEN: "hunter2" })).stdout).toContain("It still fails in 9.9.10");
});

it("claims no fix for a failure that no longer shows on its own release", async () => {
  const { trace, read, issue } = await withResult([], { "9.9.10": BUG }, { NEW_CODEGEN: "1" });
  expect(await trace()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("proves nothing") });
  expect(read(issue)).not.toContain("fixed");
});

it("names a fix, and no local folder", async () => {
  const others = {
    "9.9.8": 'echo "Unknown argument. Try: $0 --help" >&2; exit 1',
    "9.9.10": "",
  };
  const { trace, read, issue } = await withResult(["NEW_CODEGEN=1"], others);
  await trace();
  expect(read(issue)).toMatch(/It is fixed in 9\.9\.10[^]*Try: iree-compile --help/);
});

it("locks the folder", async () => {
  const { trace, read } = await withResult(["NEW_CODEGEN=1"], {
    "9.9.10": 'echo busy >> "$here/calls.log"; sleep 1000',
  });
  const first = trace();
  await until(() => read("bin/calls.log").includes("busy"));
  expect(await trace()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`process ${first.pid}`),
  });
  first.kill();
  await first;
});

it("tells the user about notes that a later run replaces, also after `releases` has added to the issue", async () => {
  const { trace, shrink, read, write, issue } = await withResult(["NEW_CODEGEN=1"], { "9.9.10": BUG });
  write(issue, `${read(issue)}\n### My analysis\n`);
  await trace();
  const { stderr } = await shrink(["-o", "out", "--", "NEW_CODEGEN=1", "bin/iree-compile", "model.mlir"]);
  expect(read("out", /A copy of it is in (\S+)\./.exec(stderr)[1])).toContain("My analysis");
  expect(read(issue)).toContain("It still fails in 9.9.10");
});

it("takes local builds, and links to the commits around each change", async () => {
  const { shrink, write, read, path, issue } = await withResult(["NEW_CODEGEN=1"], {});
  const builds = {
    before: ["9.9.8 @ aaa", ""],
    "my tree": ["(unknown) @ ccc", BUG],
    mended: ["(unknown) @ ddd", ""],
  };
  for (const [name, [version, body]] of Object.entries(builds))
    write(`${name}/tools/iree-compile`, standIn(body)["bin/iree-compile"].replace("9.9.9 @ abc", version));
  const trace = () =>
    shrink(["releases", "out", "--among", "my tree,mended,before"], {
      env: { XDG_CACHE_HOME: path("cache") },
    });

  expect((await trace()).stdout.split("\n")).toEqual([
    expect.stringContaining("It first fails in 9.9.9. It is fixed in mended@ddd."),
    "The commits that bring it: https://github.com/iree-org/iree/compare/aaa...abc",
    "The commits that fix it: https://github.com/iree-org/iree/compare/ccc...ddd",
  ]);
  await trace();
  expect(read(issue).match(/compare\/|my_tree@ccc/g)).toEqual(["my_tree@ccc", "compare/", "compare/"]);
  expect(read(issue)).not.toContain(path());
});
