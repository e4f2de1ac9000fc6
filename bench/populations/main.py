"""Measures how often mlir-shrink's verdict on values is right, and how often it gets a failing job to run, on
 generated jobs whose answers are known.

    main.py make onnx|jax DIR [--dtype f32|f16|bf16] [--seed N] [--count N] [--scale X]
    main.py verdicts DIR [--jobs-named A,B]
    main.py patches DIR

Run this script with a Python that has IREE and the framework. `$MLIR_SHRINK` is the command that is measured, and
defaults to this clone's build.

Each framework is a module named `from_NAME`. It defines `AGAINST`, the value of `--against`, and
`jobs(dtype, scale, seed)`, which yields jobs with different names.
"""

import argparse
import importlib
import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from labels import COMPILE, LABELS, STEPS, input_flags, label_of, save

OWN_BUILD = shlex.join(["node", str(Path(__file__).resolve().parents[2] / "dist/cli/main.js")])
MAX_REFUSED_SHARE = 0.01


def make(framework: str, folder: Path, dtype: str, scale: float, seed: int, count: int) -> None:
    source = importlib.import_module(f"from_{framework}")
    folder.mkdir(parents=True, exist_ok=True)
    labels = {}
    with_results = (job for job in source.jobs(dtype, scale, seed) if job.own)
    for job in itertools.islice(with_results, count):
        save(job, folder / job.name)
        labels[job.name] = label_of(folder / job.name, dtype)
    population = {"against": source.AGAINST, "dtype": dtype, "scale": scale, "seed": seed, "labels": labels}
    (folder / "labels.json").write_text(json.dumps(population, indent=2))
    counts = Counter(labels.values())
    print(f"{len(labels)} jobs:", ", ".join(f"{counts[label]} {label}" for label in reversed(LABELS)))


def run_batch(folder: Path, against: str, names: list[str], *flags: str) -> list[dict[str, Any]]:
    """Returns the jobs of the batch's summary."""
    manifest, output = folder / "manifest.json", folder / "batch.shrink"
    defaults = {"command": [*COMPILE, "{}"], "against": against, "python": sys.executable}
    jobs = [
        {"name": name, "input": f"{name}/program.mlir", "run": shlex.join(input_flags(folder / name)) or "auto"}
        for name in names
    ]
    manifest.write_text(json.dumps({"defaults": defaults, "jobs": jobs}, indent=2))
    # A batch resumes from its folder, and would then repeat the verdicts of an earlier build.
    shutil.rmtree(output, ignore_errors=True)
    command = [*shlex.split(os.environ.get("MLIR_SHRINK", OWN_BUILD)), "batch", str(manifest), "-o", str(output)]
    ended = subprocess.run([*command, *flags], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if not (output / "summary.json").exists():
        sys.exit(f"The batch wrote no summary:\n{ended.stderr}")
    return list(json.loads((output / "summary.json").read_text())["jobs"])


def mistake_in(label: str, outcome: str) -> str | None:
    if outcome == "error":
        return "refusal"
    return {("right", "fails"): "false bug", ("wrong", "passes"): "miss"}.get((label, outcome))


def verdicts(folder: Path, chosen: list[str] | None) -> bool:
    population = json.loads((folder / "labels.json").read_text())
    labels = {name: label for name, label in population["labels"].items() if label in ("right", "wrong")}
    if unknown := [name for name in chosen or [] if name not in labels]:
        sys.exit(f"These jobs are not labelled right or wrong: {', '.join(unknown)}")
    names = chosen or list(labels)
    mistakes: Counter[str] = Counter()
    # Only the verdicts are measured, so the cheapest pass stands in for the reduction.
    for job in run_batch(folder, population["against"], names, "--only", "names"):
        if mistake := mistake_in(labels[job["name"]], job["outcome"]):
            mistakes[mistake] += 1
            said = job.get("error") or "; ".join(failure["message"] for failure in job["failures"])
            print(f"{mistake}: {job['name']}  {' '.join(said.split())[:240]}".rstrip())
    wrong = sum(labels[name] == "wrong" for name in names)
    print(
        f"{len(names) - mistakes.total()} of {len(names)} verdicts agree ({wrong} of these jobs are wrong in IREE). "
        f"False bugs: {mistakes['false bug']}, misses: {mistakes['miss']}, refusals: {mistakes['refusal']}."
    )
    return mistakes["false bug"] + mistakes["miss"] == 0 and mistakes["refusal"] <= MAX_REFUSED_SHARE * len(names)


def patches(folder: Path) -> bool:
    """Each patch that is said to pass is compiled, run and labelled again, as the job itself was."""
    population = json.loads((folder / "labels.json").read_text())
    names = [name for name, label in population["labels"].items() if label in ("fails", "wrong")]
    labels: Counter[str] = Counter()
    for job in run_batch(folder, population["against"], names, "--patch"):
        patch, label = job.get("patch", {}), "not patched"
        if patch.get("passes"):
            program = folder / "batch.shrink" / patch["file"]
            label = label_of(folder / job["name"], population["dtype"], program, patch["compile"])
        labels[label] += 1
        print(f"{job['name']}: {label}")
    false = labels["fails"] + labels["wrong"]
    print(f"{labels['right']} of {len(names)} failing jobs run right once patched. False patches: {false}.")
    return false == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    making = actions.add_parser("make", help="generate jobs, and label them by running them with IREE")
    making.add_argument("framework", choices=["onnx", "jax"])
    making.add_argument("dir", type=Path)
    making.add_argument("--dtype", choices=list(STEPS), default="f32", help="the type that the jobs compute in")
    making.add_argument("--scale", type=float, default=1.0, help="multiply the results by this")
    making.add_argument("--seed", type=int, default=1)
    making.add_argument("--count", type=int, default=200)
    judging = actions.add_parser("verdicts", help="compare mlir-shrink's verdicts with the labels")
    judging.add_argument("dir", type=Path)
    judging.add_argument("--jobs-named", type=lambda text: text.split(","), help="try only these jobs")
    actions.add_parser("patches", help="patch the failing jobs, and label the patches").add_argument("dir", type=Path)
    args = parser.parse_args()
    if args.action == "make":
        make(args.framework, args.dir.resolve(), args.dtype, args.scale, args.seed, args.count)
    elif not (
        patches(args.dir.resolve()) if args.action == "patches" else verdicts(args.dir.resolve(), args.jobs_named)
    ):
        sys.exit(1)


if __name__ == "__main__":
    main()
