"""Draws jobs from the node tests of the `onnx` package. Their answers come from `onnx.reference`."""

import itertools
import random
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from iree.compiler.extras import onnx_importer
from iree.compiler.ir import Context
from job import Array, Job
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator

AGAINST = "onnxruntime"
TYPES = {"f32": TensorProto.FLOAT, "f16": TensorProto.FLOAT16, "bf16": TensorProto.BFLOAT16}
# Float operands with these names give a shape or a mode, so they are constants in real models.
SETTINGS = ("scales", "roi", "depth", "ratio")
MAX_ELEMENTS = 100_000


def jobs(dtype: str, scale: float, seed: int) -> Iterator[Job]:
    warnings.simplefilter("ignore")
    for case in in_turns(collect_testcases(), random.Random(seed)):
        try:
            job = job_of(case, TYPES[dtype], scale)
        except Exception:
            # ONNX does not allow the op in this type, or the reference or the importer cannot handle the test.
            continue
        if job:
            yield job


def in_turns(cases: list[Any], generator: random.Random) -> list[Any]:
    """Lets the ops take turns, because a few of them have a hundred tests each."""
    by_op = defaultdict(list)
    for case in sorted(cases, key=lambda case: case.name):
        if len(case.model.graph.node) == 1 and "_expanded" not in case.name:
            by_op[case.model.graph.node[0].op_type].append(case)
    groups = [generator.sample(group, len(group)) for group in by_op.values()]
    generator.shuffle(groups)
    return [case for turn in itertools.zip_longest(*groups) for case in turn if case]


def job_of(case: Any, narrow: int, scale: float) -> Job | None:
    [node], [opset] = case.model.graph.node, case.model.opset_import
    schema = onnx.defs.get_schema(node.op_type, opset.version, opset.domain)
    arrays = [numpy_helper.to_array(each) if isinstance(each, TensorProto) else each for each in case.data_sets[0][0]]
    operands = {info.name: array for info, array in zip(case.model.graph.input, arrays, strict=True)}
    if "seed" in schema.attributes or not all(map(is_small_tensor, arrays)):
        return None
    formals = {name: schema.inputs[min(i, len(schema.inputs) - 1)] for i, name in enumerate(node.input)}
    floats = [
        name for name, each in operands.items() if each.dtype == np.float32 and formals[name].name not in SETTINGS
    ]
    if not floats:
        return None
    operands |= {name: rounded(operands[name], narrow) for name in floats}
    arguments = [name for name, array in operands.items() if name in floats or is_data(array)]

    def results_in(dtype: type) -> list[Array]:
        feed = {name: array.astype(dtype) if name in floats else array for name, array in operands.items()}
        return [np.asarray(result) for result in ReferenceEvaluator(case.model).run(None, feed)]

    plain, exact = results_in(np.float32), results_in(np.float64)
    if not all(is_small_tensor(result) for result in plain):
        return None
    model = model_around(case.model, operands, arguments, floats, narrow)
    types = add_results(model, [result.shape for result in plain], scale)
    onnx.checker.check_model(model, full_check=True)
    # A framework computes one op of a narrow type in f32, and rounds the result.
    own = [
        rounded(result, number) * np.float32(scale) if is_widened(number) else result
        for result, number in zip(plain, types, strict=True)
    ]
    exact = [each.astype(np.float64) * scale if is_widened(n) else each for each, n in zip(exact, types, strict=True)]
    return Job(case.name.removeprefix("test_"), imported(model), [operands[name] for name in arguments], own, exact)


def is_small_tensor(value: Any) -> bool:
    return (
        isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "OUSc" and 0 < value.size < MAX_ELEMENTS
    )


def is_data(array: Array) -> bool:
    """Scalars and vectors of integers are mostly axes and shapes, which IREE needs as constants."""
    return array.ndim > 1 and array.dtype.kind in "bi" and array.dtype.isbuiltin == 1


def is_widened(number: int) -> bool:
    """Says whether a result of this type is returned as f32. A .npy file cannot hold the types of 4 bits."""
    return "FLOAT" in TensorProto.DataType.Name(number) or number in (TensorProto.INT4, TensorProto.UINT4)


def rounded(array: Array, number: int) -> Array:
    return np.asarray(array).astype(helper.tensor_dtype_to_np_dtype(number)).astype(np.float32)


def model_around(
    test: onnx.ModelProto, operands: dict[str, Array], arguments: list[str], floats: list[str], narrow: int
) -> onnx.ModelProto:
    """Returns a model without outputs, which casts its floats to the narrow type and gives them to the test's node."""
    graph = onnx.GraphProto(name="main")
    for name, array in operands.items():
        if name not in arguments:
            graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
            continue
        argument = f"{name}_f32" if name in floats and narrow != TensorProto.FLOAT else name
        number = helper.np_dtype_to_tensor_dtype(array.dtype)
        graph.input.append(helper.make_tensor_value_info(argument, number, array.shape))
        if argument != name:
            graph.node.append(helper.make_node("Cast", [argument], [name], to=narrow))
    graph.node.extend(test.graph.node)
    return helper.make_model(graph, opset_imports=test.opset_import, ir_version=test.ir_version)


def add_results(model: onnx.ModelProto, shapes: list[tuple[int, ...]], scale: float) -> list[int]:
    """Makes the node's results the model's, with floats cast to f32 and scaled. Returns their own types."""
    graph = model.graph
    inferred = {info.name: info.type.tensor_type.elem_type for info in infer(model).graph.value_info}
    names = [name for name in graph.node[-1].output if name]
    if scale != 1:
        graph.initializer.append(numpy_helper.from_array(np.array(scale, np.float32), "job_scale"))
    for name, shape in zip(names, shapes, strict=True):
        info = helper.make_tensor_value_info(name, inferred[name], shape)
        steps: list[tuple[str, list[str], dict[str, Any]]] = []
        if is_widened(inferred[name]):
            steps += [("Cast", [], {"to": TensorProto.FLOAT})] if inferred[name] != TensorProto.FLOAT else []
            steps += [("Mul", ["job_scale"], {})] if scale != 1 else []
        for kind, others, attributes in steps:
            graph.value_info.append(info)
            graph.node.append(helper.make_node(kind, [info.name, *others], [f"{info.name}_{kind}"], **attributes))
            info = helper.make_tensor_value_info(f"{info.name}_{kind}", TensorProto.FLOAT, shape)
        graph.output.append(info)
    return [inferred[name] for name in names]


def infer(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True, data_prop=True)


def imported(model: onnx.ModelProto) -> str:
    info = onnx_importer.ModelInfo(infer(model))
    module = info.create_module(context=Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    module.verify()
    return str(module.get_asm())
