"""Saves a job, runs it with IREE, and says whether IREE's results are right. mlir-shrink has no part in this."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import iree.compiler
import numpy as np
from job import Array, Job

# The programs in the wheels start much sooner than their Python launchers do.
PACKAGE = Path(iree.compiler.__file__).parent.parent
COMPILE = [
    str(PACKAGE / "compiler/_mlir_libs/iree-compile"),
    "--iree-hal-target-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]
RUN = [str(PACKAGE / "_runtime_libs/iree-run-module"), "--device=local-sync", "--function=main"]
TOOL_SECONDS = 120

# A job gets the first of these labels that any of its results has.
LABELS = ("fails", "wrong", "unclear", "right")
# One step of each type. The figure for f32 is larger, because functions such as `exp` are approximated.
STEPS = {"f32": 1e-5, "f16": 2.0**-10, "bf16": 2.0**-7}


def save(job: Job, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.mlir").write_text(job.program)
    for i, array in enumerate(job.inputs):
        np.save(folder / f"input-{i:02}.npy", np.asarray(array, order="C"))
    for i, (own, exact) in enumerate(zip(job.own, job.exact, strict=True)):
        np.savez(folder / f"answer-{i:02}.npz", own=own, exact=exact)


def input_flags(folder: Path) -> list[str]:
    return [f"--input=@{path}" for path in sorted(folder.glob("input-*.npy"))]


def succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True, timeout=TOOL_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def label_of(folder: Path, dtype: str, program: Path | None = None, flags: Sequence[str] = COMPILE[1:]) -> str:
    """Compiles and runs a job that has been saved in the folder, or another program in the job's place."""
    module, answers = folder / "program.vmfb", [np.load(path) for path in sorted(folder.glob("answer-*.npz"))]
    outputs = [folder / f"output-{i:02}.npy" for i in range(len(answers))]
    if not succeeds([COMPILE[0], *flags, str(program or folder / "program.mlir"), "-o", str(module)]):
        return "fails"
    if not succeeds([*RUN, f"--module={module}", *input_flags(folder), *(f"--output=@{path}" for path in outputs)]):
        return "fails"
    results = zip(map(np.load, outputs), answers, strict=True)
    labels = (label_of_result(given, answer["own"], answer["exact"], STEPS[dtype]) for given, answer in results)
    return min(labels, key=LABELS.index)


def label_of_result(given: Array, own: Array, exact: Array, step: float) -> str:
    """A wide band between right and wrong is left unclear, so that the label does not depend on a fine tolerance."""
    if given.shape != own.shape:
        return "wrong"
    if own.dtype.kind != "f":
        # A different index or truth value may come from a tie.
        return "right" if np.array_equal(given.astype(own.dtype), own) else "unclear"
    if not (np.isfinite(own).all() and np.isfinite(exact).all()):
        return "right" if np.allclose(given, own, rtol=step, atol=0, equal_nan=True) else "unclear"
    scale = np.abs(exact).max(initial=0)
    rounding = np.abs(own - exact).max(initial=0) + step * scale
    error = np.abs(given - exact).max(initial=0)
    if error <= 2 * rounding:
        return "right"
    return "unclear" if scale == 0 or error <= max(20 * rounding, 0.05 * scale) else "wrong"
