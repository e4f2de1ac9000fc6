"""Runs Torch ops with PyTorch, eagerly and on the CPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from elements import HALF_BYTES, Array
from program import Program, check_element
from rounding import Noise, Widened
from torch_runs import Run, WidenedRun
from torch_source import NARROW_TYPES, SourceWriter, narrowing

VERSION: str = torch.__version__.split("+")[0]
CHECK_NEEDS_INPUTS = True

ELEMENTS = {"bool": "i1", "complex64": "complex<f32>", "complex128": "complex<f64>"}
ELEMENTS |= {name: element for element, name in NARROW_TYPES.items()}


def compiled(program: Program) -> Callable[[Run, list[Array]], list[Any]]:
    writer = SourceWriter(program)
    scope: dict[str, Any] = {"torch": torch}
    exec(writer.function(), scope)

    def forward(run: Run, inputs: list[Array]) -> list[Any]:
        run.calls, run.constants = writer.calls, writer.constants
        with run.settings():
            results: list[Any] = scope["forward"](run, *map(run.tensor, inputs, program.entry["blocks"][0]["args"]))
        return results

    return forward


def to_array(result: Any) -> Array:
    tensor = torch.as_tensor(result, dtype=torch.float64 if isinstance(result, float) else None)
    is_narrow = str(tensor.dtype).removeprefix("torch.") in NARROW_TYPES.values()
    array: Array = (tensor.float() if is_narrow else tensor).numpy(force=True)
    return array


def element_of(tensor: Any) -> str:
    name = str(tensor.dtype).removeprefix("torch.")
    return ELEMENTS.get(name) or name.replace("float", "f").replace("int", "i")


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
