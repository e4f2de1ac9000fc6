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


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    block = program.entry["blocks"][0]
    tensors = [f"torch.from_numpy(inputs[{i}]){narrowing(arg)}" for i, arg in enumerate(block["args"])]
    given = ", ".join(tensors) if any(map(narrowing, block["args"])) else "*map(torch.from_numpy, inputs)"
    # NumPy lacks the narrow types, so such results are widened.
    result = "result.double()" if any(map(narrowing, block["ops"][-1]["operands"])) else "result"
    writer = SourceWriter(program, folder)
    function = writer.function()
    imports = "\n".join(f"import {module}" for module in sorted(writer.modules))
    return f"""{imports}


{function}


def reference(*inputs):
    return [{result}.numpy() for result in forward({given})]
"""
