"""Runs Torch ops with PyTorch, eagerly and on the CPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from elements import HALF_BYTES, Array
from program import Program, check_element
from rounding import Noise, Widened
from torch_runs import Run, WidenedRun
from torch_source import SourceWriter, function_of, narrowing
from torch_values import element_of, to_array

VERSION: str = torch.__version__.split("+")[0]
CHECK_NEEDS_INPUTS = True


def compiled(program: Program) -> Callable[[Run, list[Array]], list[Any]]:
    function = function_of(program)

    def forward(run: Run, inputs: list[Array]) -> list[Any]:
        with run.settings():
            return function(run, map(run.tensor, inputs, program.entry["blocks"][0]["args"]))

    return forward


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    results = compiled(program)(Run(refuses_random=True), inputs)
    returned = program.entry["blocks"][0]["ops"][-1]["operands"]
    for position, (result, value) in enumerate(zip(results, returned, strict=True)):
        # PyTorch has no plain types of 4 bits, so such values are held in a wider type.
        if isinstance(result, torch.Tensor) and value["type"]["element"] not in HALF_BYTES:
            check_element(position, element_of(result), value["type"]["element"])
    return list(map(to_array, results))


def widened(program: Program) -> Widened:
    forward = compiled(program)

    def run(inputs: list[Array], noise: Noise | None) -> list[Array]:
        return list(map(to_array, forward(WidenedRun(noise), inputs)))

    return run


def check(program: Program, inputs: list[Array]) -> None:
    compiled(program)(Run(), inputs)


def arguments_source(program: Program) -> str:
    args = program.entry["blocks"][0]["args"]
    tensors = [f"torch.from_numpy(inputs[{i}]){narrowing(arg)}" for i, arg in enumerate(args)]
    return ", ".join(tensors) if any(map(narrowing, args)) else "*map(torch.from_numpy, inputs)"


def imports_source(writer: SourceWriter) -> str:
    return "\n".join(f"import {module}" for module in sorted(writer.modules))


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    block = program.entry["blocks"][0]
    # NumPy lacks the narrow types, so such results are widened.
    result = "result.double()" if any(map(narrowing, block["ops"][-1]["operands"])) else "result"
    writer = SourceWriter(program, folder)
    function = writer.function()
    return f"""{imports_source(writer)}


{function}


def reference(*inputs):
    return [{result}.numpy() for result in forward({arguments_source(program)})]
"""


def export_for_timing(program: Program, inputs: list[Array], folder: Path) -> str:
    writer = SourceWriter(program, folder, hoists=True)
    function = writer.function()
    constants = "".join(f"{line}\n" for line in writer.hoisted)
    return f"""{imports_source(writer)}


{constants}{function}


def prepared(threads, *inputs):
    torch.set_num_threads(threads)
    tensors = [{arguments_source(program)}]
    return lambda: forward(*tensors)
"""
