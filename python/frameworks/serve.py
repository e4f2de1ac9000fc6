"""serve.py FRAMEWORK: answers mlir-shrink's requests, one line of JSON each, until its input closes.

Each framework is a module named `in_NAME`. It defines `VERSION`, `CHECK_NEEDS_INPUTS`, and five functions:

- `evaluate` returns the program's results. It raises an `UnsupportedError` if an op gives random values.
- `widened` returns a function for the exact and the noisy runs of the program (see rounding.py).
- `check` raises an `ObjectionError` if the program is not legal.
- `export` returns the source of a function `reference` for repro.py, and writes the files that this function reads.
- `export_for_timing` does the same for a function `prepared` (see timing.py).

The module must wrap each call that lets the framework judge the program in `framework_judges` (see errors.py).

Each framework also has a module `patch_NAME`, which defines `replacements` and perhaps other functions of `PATCHING`.
That module is imported only when it is needed, because PyTorch's tracers take seconds to load.
"""

import importlib
import json
import math
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import timing
from elements import Array, dtype_of, from_bytes, to_bytes
from errors import ObjectionError, UnsupportedError
from literals import array_source
from program import Program, Type
from rounding import as_reals, spreads_of

Json = dict[str, Any]

PATCHING = ("replacements", "export_with", "save_patched")


def read_input(path: Path, tensor: Json, declared: Type) -> Array:
    """Reads an input and converts it to the type that the program declares.

    The stored type can differ: the compiler may narrow an argument, and IREE's runner ignores signedness.
    """
    element, shape = tensor["element"], tensor["shape"]
    if element == "bytes":
        element, shape = declared["element"], [size or -1 for size in declared["shape"] or []]
    array = from_bytes(path.read_bytes(), element, math.prod(shape)).reshape(shape)
    return array.astype(dtype_of(declared["element"] or element))


def save_reals(arrays: list[Array], folder: Path, stem: str) -> list[tuple[int, ...]]:
    """Saves each array as f64, and returns the shapes. A complex number is saved as a pair."""
    reals = [as_reals(np.asarray(array)) for array in arrays]
    for i, array in enumerate(reals):
        (folder / f"{stem}-{i}").write_bytes(array.tobytes())
    return [array.shape for array in reals]


def evaluate(framework: ModuleType, program: Program, inputs: list[Array], request: Json) -> Json:
    folder, results = Path(request["folder"]), framework.evaluate(program, inputs)
    for i, (result, element) in enumerate(zip(results, request["results"], strict=True)):
        (folder / f"result-{i}").write_bytes(to_bytes(result, element))
    reply = {"shapes": [np.shape(result) for result in results]}
    if not request["wantsExact"]:
        return reply
    try:
        return {**reply, "exactShapes": save_reals(framework.widened(program)(inputs, None), folder, "exact")}
    except (ObjectionError, UnsupportedError):
        # The program is legal as it is written. Its results are then judged by their type and scale alone.
        return reply


def check(framework: ModuleType, program: Program, inputs: list[Array], are_inputs_made_up: bool) -> Json:
    try:
        framework.check(program, inputs)
    except ObjectionError:
        # The framework may be objecting to the sizes that we made up for dynamic dimensions, not to the program.
        if are_inputs_made_up and framework.CHECK_NEEDS_INPUTS and "?" in program.entry["attributes"]["function_type"]:
            return {"isLegal": False}
        raise
    return {"isLegal": True}


def answer(framework: ModuleType, request: Json) -> Json:
    if request["action"] == "time":
        return {"seconds": timing.seconds_per_call()}
    program, folder = Program(request["program"]), Path(request["folder"])
    args = program.entry["blocks"][0]["args"]
    inputs = [read_input(folder / f"input-{i}", tensor, args[i]["type"]) for i, tensor in enumerate(request["inputs"])]
    if request["action"] == "check":
        return check(framework, program, inputs, request["areInputsMadeUp"])
    if request["action"] == "export":
        (files := folder / "files").mkdir()
        given = [] if request["areInputsMadeUp"] and not framework.CHECK_NEEDS_INPUTS else inputs
        sources = [array_source(array, files, f"argument-{i}.npy") for i, array in enumerate(given)]
        if request["forTiming"]:
            return {"source": framework.export_for_timing(program, inputs, files), "inputs": sources}
        return {"source": framework.export(program, inputs, files, request["areInputsMadeUp"]), "inputs": sources}
    if request["action"] == "prepare":
        timing.prepare(framework.export_for_timing(program, inputs, folder), folder, request["threads"], inputs)
        return {}
    if request["action"] in PATCHING:
        module = importlib.import_module(f"patch_{framework.__name__.removeprefix('in_')}")
        return {"answer": getattr(module, request["action"])(program, inputs, **request["details"])}
    if request["action"] == "spread":
        spreads = spreads_of(framework.widened(program), inputs, request["narrowed"])
        return {"shapes": save_reals(spreads, folder, "spread")}
    return evaluate(framework, program, inputs, request)


def error_reply(error: Exception) -> Json:
    has_own_message = isinstance(error, ObjectionError | UnsupportedError)
    return {
        "error": str(error) if has_own_message else f"{type(error).__name__}: {error}",
        "isInconclusive": not isinstance(error, ObjectionError),
    }


def main(name: str) -> None:
    # Replies get a private copy of stdout. Anything that a framework prints goes to stderr, so it cannot corrupt them.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    framework = importlib.import_module(f"in_{name}")
    print(json.dumps({"version": framework.VERSION}), file=replies)
    for line in sys.stdin.buffer:
        try:
            reply = answer(framework, json.loads(line))
        except Exception as error:
            reply = error_reply(error)
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main(sys.argv[1])
