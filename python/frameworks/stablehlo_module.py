"""Rewrites a program into the form that XLA needs: one function `main`, static shapes, no globals or resources."""

import re
from typing import Any

from elements import Array, to_bytes
from errors import UnsupportedError, framework_judges
from jax._src.interpreters import mlir
from jax.extend.mlir import ir, passmanager
from program import Program
from stablehlo_ops import body_of, build, ops_in, ops_under, tensor, update_signature

GLOBALS = ("util.global", "ml_program.global")
LOADS = ("util.global.load", "ml_program.global_load", "ml_program.global_load_const")
STORES = ("util.global.store", "ml_program.global_store")
DIALECTS = re.compile(r"(stablehlo|chlo|sdy|func)\.")
# The attribute in which each kind of call names its function. A composite means the same as its decomposition.
CALLEES = {"func.call": "callee", "stablehlo.composite": "decomposition"}


def module_of(program: Program, inputs: list[Array]) -> Any:
    names = (op["name"] for op in program.ops)
    if foreign := next(
        (name for name in names if not DIALECTS.match(name) and name not in GLOBALS + LOADS + STORES), None
    ):
        raise UnsupportedError(f"{foreign} is not a StableHLO op")
    text = program.text
    with framework_judges():
        module = ir.Module.parse(text)
    main = add_main(module, program.data["entry"], inputs)
    replace_globals(program, main)
    remove_unused_symbols(module, main)
    if program.data["resources"]:
        replace_resources(program, module)
    if "?" not in program.entry["attributes"]["function_type"]:
        return module
    with framework_judges():
        return mlir.refine_polymorphic_shapes(module)


def main_of(module: Any) -> Any:
    return ir.SymbolTable(module.operation)["main"].operation


def add_main(module: Any, name: str, inputs: list[Array]) -> Any:
    """Adds a function that takes the inputs' shapes, and does what the initializers and the named function do."""
    symbols = ir.SymbolTable(module.operation)
    entry = symbols[name]
    declared = entry.type.inputs
    given = [tensor(array.shape, str(kind.element_type)) for array, kind in zip(inputs, declared, strict=True)]
    attributes = {"sym_name": ir.StringAttr.get("mlir_shrink.main"), "function_type": entry.attributes["function_type"]}
    main = ir.Operation.create("func.func", [], [], attributes, regions=1, ip=ir.InsertionPoint(module.body))
    body = main.regions[0].blocks.append(*given)
    with ir.InsertionPoint(body):
        pairs = zip(body.arguments, declared, strict=True)
        arguments = [value if value.type == kind else build("convert", kind, value) for value, kind in pairs]
        end = ir.Operation.create("func.return")
    for initializer in (op for op in ops_in(module.body) if op.name == "util.initializer"):
        inline(initializer, [], end, symbols, ())
    results = inline(entry, arguments, end, symbols, (name,))
    ir.Operation.create("func.return", [], results, ip=ir.InsertionPoint(end))
    end.erase()
    update_signature(main)
    return main


def inline(function: Any, arguments: list[Any], place: Any, symbols: Any, callers: tuple[str, ...]) -> list[Any]:
    """Copies the ops of a function, and of all that it calls, in front of the op `place`. Returns the results.

    MLIR's own inliner would leave alone each function that uses a global, because JAX does not know those ops.
    """
    copy = function.operation.clone(ir.InsertionPoint(place)).operation
    for parameter, argument in zip(body_of(copy).arguments, arguments, strict=True):
        parameter.replace_all_uses_with(argument)
    for call in (op for op in ops_under(copy) if op.name in CALLEES):
        name = call.attributes[CALLEES[call.name]].value
        if name in callers:
            raise UnsupportedError(f"the function {name} calls itself")
        results = inline(symbols[name], list(call.operands), call, symbols, (*callers, name))
        for old, new in zip(call.results, results, strict=True):
            old.replace_all_uses_with(new)
        call.erase()
    *ops, end = ops_in(body_of(copy))
    for op in ops:
        op.move_before(copy)
    results = list(end.operands)
    copy.erase()
    return results


def replace_globals(program: Program, main: Any) -> None:
    """Replaces each load by the value that was last stored, or else by the global's initial value."""
    stored: dict[str, Any] = {}
    for op in (op for op in ops_under(main) if op.name in LOADS + STORES):
        name = str(op.attributes["global"])
        if op.name in LOADS:
            with ir.InsertionPoint(op):
                value = stored[name] if name in stored else initial_value(program, name, op.result)
            op.result.replace_all_uses_with(value)
        elif op.parent == main:
            stored[name] = op.operands[0]
        else:
            raise UnsupportedError(f"{op.name} inside {op.parent.name} cannot be passed to it")
        op.erase()


def initial_value(program: Program, name: str, loaded: Any) -> Any:
    attributes = program.symbol(name)["attributes"]
    text = attributes.get("initial_value") or attributes.get("value")
    if text is None or text.startswith("#util.uninitialized"):
        raise UnsupportedError(f"the global {name} has no initial value")
    value = {"value": dense(program.attribute(text), loaded.type)}
    return ir.Operation.create("stablehlo.constant", [loaded.type], [], value).result


def remove_unused_symbols(module: Any, main: Any) -> None:
    """Leaves `main` under that name. Another function stays only if a custom call refers to it."""
    for op in ops_in(module.body):
        if op.name in (*GLOBALS, "util.initializer"):
            op.erase()
        elif op.name == "func.func" and op != main:
            op.attributes["sym_visibility"] = ir.StringAttr.get("private")
    with framework_judges():
        passmanager.PassManager.parse("builtin.module(symbol-dce)").run(module.operation)
    ir.SymbolTable.set_symbol_name(main, "main")


def replace_resources(program: Program, module: Any) -> None:
    for op in (op for op in ops_under(module.operation) if op.name == "stablehlo.constant"):
        if (text := str(op.attributes["value"])).startswith("dense_resource"):
            op.attributes["value"] = dense(program.attribute(text), op.result.type)


def dense(array: Array, kind: Any) -> Any:
    if array.dtype == bool:
        return ir.DenseElementsAttr.get(array)
    return ir.Attribute.parse(f'dense<"0x{to_bytes(array, str(kind.element_type), packs=False).hex()}"> : {kind}')
