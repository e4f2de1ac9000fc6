"""Runs StableHLO on XLA's CPU back end, through JAX."""

import re
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from elements import Array, to_bytes
from errors import UnsupportedError, framework_judges
from jax._src.interpreters import mlir
from jax.extend import backend
from jax.extend.mlir import ir
from program import Program, Type

VERSION: str = jax.__version__
CHECK_NEEDS_INPUTS = True
KNOWN = re.compile(r"(stablehlo|chlo|sdy|func)\.|util\.global(\.load)?$")

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


def module_of(program: Program, inputs: list[Array]) -> Any:
    """Rewrites the program into the form that XLA needs: a `main` function, static shapes, no globals or resources."""
    if foreign := next((op["name"] for op in program.ops if not KNOWN.match(op["name"])), None):
        raise UnsupportedError(f"{foreign} is not a StableHLO op")
    text = program.text
    with framework_judges():
        module = ir.Module.parse(text)
    inline_data(program, module)
    symbols = ir.SymbolTable(module.operation)
    entry = symbols[program.data["entry"]]
    # The entry function is called from a new `main`, whose arguments have the shapes of the inputs.
    for op in (op for op in module.body.operations if op.operation.name == "func.func"):
        op.attributes["sym_visibility"] = ir.StringAttr.get("private")
    if "main" in symbols:
        main = symbols["main"]
        ir.SymbolTable.replace_all_symbol_uses("main", "old_main", module.operation)
        ir.SymbolTable.set_symbol_name(main, "old_main")
    wrapper = ir.Module.parse(wrapper_of(program, entry, inputs))
    wrapper.body.operations[1].clone(ir.InsertionPoint(module.body))
    if "?" not in str(entry.type):
        return module
    with framework_judges():
        return mlir.refine_polymorphic_shapes(module)


def wrapper_of(program: Program, entry: Any, inputs: list[Array]) -> str:
    def static(kind: Type, array: Array) -> str:
        return f"tensor<{''.join(f'{size}x' for size in array.shape)}{kind['element']}>"

    declared = [arg["type"] for arg in program.entry["blocks"][0]["args"]]
    given = [static(kind, array) for kind, array in zip(declared, inputs, strict=True)]
    results = ", ".join(map(str, entry.type.results))
    count = len(entry.type.results)
    casts = (f"%y{i} = stablehlo.convert %x{i} : ({given[i]}) -> {kind['text']}" for i, kind in enumerate(declared))
    name = entry.attributes["sym_name"]
    lines = [
        f"func.func private @{name}{entry.type}",
        f"func.func @main({', '.join(f'%x{i}: {kind}' for i, kind in enumerate(given))}) -> ({results}) {{",
        *casts,
        f"%r:{count} = " * (count > 0)
        + f"call @{name}({', '.join(f'%y{i}' for i in range(len(given)))}) : {entry.type}",
        f'"func.return"({", ".join(f"%r#{i}" for i in range(count))}) : ({results}) -> ()',
        "}",
    ]
    return "\n".join(lines)


def inline_data(program: Program, module: Any) -> None:
    ops: list[Any] = []

    def collect(op: Any) -> Any:
        ops.append(op)
        return ir.WalkResult.ADVANCE

    module.operation.walk(collect)
    for op in ops:
        if op.name == "util.global.load":
            array = program.attribute(program.symbol(str(op.attributes["global"]))["attributes"]["initial_value"])
            value = {"value": dense(array, op.result.type)}
            constant = ir.Operation.create("stablehlo.constant", [op.result.type], [], value, ip=ir.InsertionPoint(op))
            op.result.replace_all_uses_with(constant.result)
        elif op.name == "stablehlo.constant" and program.data["resources"]:
            if (text := str(op.attributes["value"])).startswith("dense_resource"):
                op.attributes["value"] = dense(program.attribute(text), op.result.type)
        if op.name.startswith("util.global"):
            op.erase()


def dense(array: Array, kind: Any) -> Any:
    if array.dtype == bool:
        return ir.DenseElementsAttr.get(array)
    return ir.Attribute.parse(f'dense<"0x{to_bytes(array, str(kind.element_type)).hex()}"> : {kind}')


def compiled(program: Program, inputs: list[Array]) -> Any:
    cpu = backend.get_backend("cpu")
    with mlir.make_ir_context() as context, ir.Location.unknown():
        context.allow_unregistered_dialects = True
        text, devices = str(module_of(program, inputs)), cpu.devices()[:1]
        with framework_judges():
            return cpu.compile_and_load(text, executable_devices=devices)


def evaluate(program: Program, inputs: list[Array]) -> list[Array]:
    elements = (arg["type"]["element"] for arg in program.entry["blocks"][0]["args"])
    typed = [
        array.astype(jnp.bfloat16) if element == "bf16" else array
        for array, element in zip(inputs, elements, strict=True)
    ]
    executable, arguments = compiled(program, inputs), [jax.device_put(x) for x in typed]
    with framework_judges():
        # XLA runs asynchronously, so an error may only be raised when a result is read.
        results = [np.asarray(result) for result in executable.execute(arguments)]
    return [result.astype(np.float32) if result.dtype == jnp.bfloat16 else result for result in results]


def check(program: Program, inputs: list[Array]) -> None:
    """Compiles the program without running it, because made-up inputs could make a loop endless."""
    compiled(program, inputs)


def export(program: Program, inputs: list[Array], folder: Path, only_checks: bool) -> str:
    args = program.entry["blocks"][0]["args"]
    path = "repro.mlir"
    # If XLA cannot load repro.mlir as it is, repro.py loads the rewritten module from a file of its own.
    holds_data = program.data["resources"] or any(op["name"] == "util.global" for op in program.ops)
    if holds_data or program.data["entry"] != "main" or "?" in program.entry["attributes"]["function_type"]:
        path = "reference.mlir"
        with mlir.make_ir_context() as context, ir.Location.unknown():
            context.allow_unregistered_dialects = True
            (folder / path).write_text(str(module_of(program, inputs)))
    typed = [
        f"inputs[{i}]" + ".astype(jax.numpy.bfloat16)" * (arg["type"]["element"] == "bf16")
        for i, arg in enumerate(args)
    ]
    given = f"[{', '.join(typed)}]" if any(arg["type"]["element"] == "bf16" for arg in args) else "inputs"
    return f"""import jax
from jax.extend import backend


def reference(*inputs):
    jax.config.update("jax_enable_x64", True)
    cpu = backend.get_backend("cpu")
    with open("{path}") as file:
        executable = cpu.compile_and_load(file.read(), executable_devices=cpu.devices()[:1])
    return executable.execute([jax.device_put(x, cpu.devices()[0]) for x in {given}])
"""
