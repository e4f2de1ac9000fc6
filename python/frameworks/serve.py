"""serve.py FRAMEWORK: answers mlir-shrink's requests, one line of JSON each, until its input closes.

Each framework is a module named `in_NAME`. It defines `VERSION`, `CHECK_NEEDS_INPUTS`, and three functions that take a
program and its inputs:

- `evaluate` returns the program's results.
- `check` raises an `ObjectionError` if the program is not legal.
- `export` returns the source of a function `reference` for repro.py, and writes the files that this function reads.

The module must wrap each call that lets the framework judge the program in `framework_judges` (see errors.py).
"""

import importlib
import json
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from errors import ObjectionError, UnsupportedError
from literals import array_source
from program import Array, Program, dtype_of, from_bytes, to_bytes

Json = dict[str, Any]
MAY_BE_RANDOM = re.compile(r"rand|bernoulli|dropout|multinomial|normal\b|uniform|rng\b", re.IGNORECASE)


def read_input(folder: Path, position: int, tensor: Json, element: str | None) -> Array:
    """Reads an input and converts it to `element`, the type that the program declares.

    The stored type can differ: the compiler may narrow an argument, and IREE's runner ignores signedness.
    """
    own = element if tensor["element"] == "bytes" and element else tensor["element"]
    array = from_bytes((folder / f"input-{position}").read_bytes(), own).reshape(tensor["shape"])
    return array.astype(dtype_of(element or own))


def evaluate(framework: ModuleType, program: Program, inputs: list[Array]) -> list[Array]:
    results: list[Array] = framework.evaluate(program, inputs)
    for op in program.ops:
        if MAY_BE_RANDOM.search(op["name"]):
            pairs = zip(results, framework.evaluate(program, inputs), strict=True)
            if any(first.tobytes() != second.tobytes() for first, second in pairs):
                raise UnsupportedError(f"{op['name']} gives random values")
            break
    return results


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
    program, folder = Program(request["program"]), Path(request["folder"])
    args = program.entry["blocks"][0]["args"]
    inputs = [read_input(folder, i, tensor, args[i]["type"]["element"]) for i, tensor in enumerate(request["inputs"])]
    if request["action"] == "check":
        return check(framework, program, inputs, request["areInputsMadeUp"])
    if request["action"] == "export":
        (files := folder / "files").mkdir()
        given = [] if request["areInputsMadeUp"] and not framework.CHECK_NEEDS_INPUTS else inputs
        sources = [array_source(array, files, f"argument-{i}.npy") for i, array in enumerate(given)]
        return {"source": framework.export(program, inputs, files, request["areInputsMadeUp"]), "inputs": sources}
    results = evaluate(framework, program, inputs)
    for i, (result, element) in enumerate(zip(results, request["results"], strict=True)):
        (folder / f"result-{i}").write_bytes(to_bytes(result, element))
    return {"shapes": [np.shape(result) for result in results]}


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
