"""Writes an FX graph, as PyTorch's tracers make it, in the Torch dialect."""

import math
import operator
import re
from typing import Any

import torch
from errors import UnsupportedError
from mlir_text import FunctionWriter, Written, dense_literal, float_literal, vtensor
from program import Op
from torch.fx import GraphModule, Node
from torch_source import ENUMERATIONS
from torch_values import element_of, to_array

# The Torch ops for arithmetic on sizes. The first is for integers, and the second for floats.
SCALAR_OPS = {
    operator.add: ("aten.add.int", "aten.add"),
    operator.sub: ("aten.sub.int", "aten.sub"),
    operator.mul: ("aten.mul.int", "aten.mul"),
    operator.floordiv: ("aten.floordiv.int", None),
    operator.mod: ("aten.remainder.int", None),
    operator.neg: ("aten.neg.int", "aten.neg.float"),
    operator.truediv: (None, "aten.div"),
    torch.sym_float: (None, "aten.Float.Scalar"),
    torch.sym_int: ("aten.Int.Scalar", None),
    math.trunc: ("aten.Int.Scalar", None),
    math.ceil: ("aten.ceil.float", None),
    torch.sym_max: ("prim.max.int", None),
    torch.sym_min: ("prim.min.int", None),
}
# Tracers record these ops under names that the Torch dialect lacks.
RENAMED = {
    "aten.sym_size.int": "aten.size.int",
    "aten.sym_numel": "aten.numel",
    "aten.lift_fresh_copy": "aten.detach",
    "aten.lift_fresh": "aten.detach",
    "aten._local_scalar_dense": "aten.item",
}
LIST_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "Tensor": "vtensor",
    "Optional[Tensor]": "optional<vtensor>",
}
SCALAR_TYPES = ((bool, torch.SymBool, "bool"), (int, torch.SymInt, "int"), (float, torch.SymFloat, "float"))


def type_of(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        sizes = [int(size) if isinstance(size, int) or size.node.expr.is_number else None for size in value.shape]
        return vtensor(sizes, element_of(value))
    if isinstance(value, list | tuple):
        return "!torch.list<vtensor>"
    return "!torch." + next(
        (name for plain, symbolic, name in SCALAR_TYPES if isinstance(value, plain | symbolic)), "none"
    )


def element_in(tensor_type: str) -> str:
    return tensor_type.rpartition("],")[2]


def rank_in(tensor_type: str) -> int:
    return len(re.findall(r"[\d?]+[,\]]", tensor_type))


class GraphWriter(FunctionWriter):
    def __init__(self, entry: Op, module: GraphModule) -> None:
        super().__init__(entry)
        self.module = module
        inputs = [node for node in module.graph.nodes if node.op == "placeholder"]
        self.values: dict[Node, Any] = dict(zip(inputs, self.args, strict=True))

    def function(self) -> str:
        """Writes only the nodes that the results need, which leaves out the tracer's assertions."""
        [returned] = self.module.graph.output_node().args
        needed = dict.fromkeys(self.module.graph.output_node().all_input_nodes)
        for node in reversed(self.module.graph.nodes):
            if node in needed:
                needed.update(dict.fromkeys(node.all_input_nodes))
        for node in self.module.graph.nodes:
            if node in needed and node not in self.values:
                self.values[node] = self.node(node)
        return self.text([self.result(*pair) for pair in zip(returned, self.result_types, strict=True)])

    def result(self, returned: Any, declared: str) -> Written:
        if isinstance(returned, list | tuple):
            return self.op("torch.prim.ListConstruct", [self.operand(each) for each in returned], [declared])[0]
        value = self.operand(None if declared == "!torch.none" else returned)
        # Each result needs an op of its own, so an argument is passed through a cast that the compiler folds away.
        if value.type == declared and value not in self.args:
            return value
        if any(pick(value.type) != pick(declared) for pick in (element_in, rank_in)):
            raise UnsupportedError(f"the result is a {value.type}, and not a {declared}")
        return self.op("torch.tensor_static_info_cast", [value], [declared])[0]

    def node(self, node: Node) -> Any:
        if node.op == "get_attr":
            return self.literal(operator.attrgetter(str(node.target))(self.module))
        if node.target is operator.getitem:
            return self.values[node.args[0]][node.args[1]]
        if isinstance(node.target, torch._ops.OpOverload):
            return self.call(node)
        result = type_of(node.meta["val"])
        name = SCALAR_OPS.get(node.target, (None, None))[result == "!torch.float"]
        if name is None:
            raise UnsupportedError(f"the Torch dialect has no op for {node.target}")
        return self.op(f"torch.{name}", [self.operand(each) for each in node.args], [result])[0]

    def call(self, node: Node) -> Any:
        op, example = with_scalar_operand(node), node.meta["val"]
        given = dict(zip((formal.name for formal in op._schema.arguments), node.args, strict=False)) | node.kwargs
        tensor = next(
            (each.meta["val"] for each in node.all_input_nodes if isinstance(each.meta["val"], torch.Tensor)), 0
        )
        operands = [
            self.operand(given.get(formal.name, formal.default_value), str(formal.type), tensor)
            for formal in op._schema.arguments
        ]
        name = str(op).removesuffix(".default")
        name = f"torch.{RENAMED.get(name, name)}"
        if not isinstance(example, list | tuple):
            return self.op(name, operands, [type_of(example)])[0]
        if len(op._schema.returns) == 1:
            name, operands = "torch.prim.ListUnpack", self.op(name, operands, [type_of(example)])
        return self.op(name, operands, [type_of(each) for each in example])

    def operand(self, value: Any, formal: str = "", neighbour: Any = 0) -> Written:
        """Writes an argument for a parameter of the type `formal`. A number as a tensor is typed by `neighbour`."""
        if formal.startswith("Optional["):
            formal = formal.removeprefix("Optional[").removesuffix("]")
        if value is None:
            return self.op("torch.constant.none", [], ["!torch.none"])[0]
        if formal.startswith("List["):
            item = formal.removeprefix("List[").removesuffix("]")
            items = [self.operand(each, item) for each in (value if isinstance(value, list | tuple) else [value])]
            return self.op("torch.prim.ListConstruct", items, [f"!torch.list<{LIST_TYPES[item]}>"])[0]
        if isinstance(value, Node):
            written: Written = self.values[value]
            if formal != "Tensor" or "tensor" in written.type:
                return written
            element = "si64" if written.type == "!torch.int" else "f64"
            return self.op("torch.prim.NumToTensor.Scalar", [written], [vtensor([], element)])[0]
        if formal == "Tensor":
            like = torch.empty(1, dtype=getattr(neighbour, "dtype", torch.bool))
            return self.literal(torch.tensor(value, dtype=torch.result_type(like, value)))
        return self.constant(float(value) if formal == "float" else bool(value) if formal == "bool" else value)

    def constant(self, value: Any) -> Written:
        if isinstance(value, torch.device):
            return self.op("torch.constant.device", [], ["!torch.Device"], 'value = "cpu"')[0]
        if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
            name = str(value).removeprefix("torch.")
            value = next(names.split().index(name) for names in ENUMERATIONS.values() if name in names.split())
        literal = {
            bool: lambda: str(value).lower(),
            int: lambda: f"{value} : i64",
            float: lambda: float_literal(value, "f64"),
            str: lambda: f'"{value}"',
        }[type(value)]()
        kind = type(value).__name__
        return self.op(f"torch.constant.{kind}", [], [f"!torch.{kind}"], f"value = {literal}")[0]

    def literal(self, tensor: Any) -> Written:
        value = dense_literal(to_array(tensor), element_of(tensor))
        return self.op("torch.vtensor.literal", [], [type_of(tensor)], f"value = {value}")[0]


def with_scalar_operand(node: Node) -> Any:
    """A tracer records `x * 2` with the overload for two tensors. The Torch dialect needs the one for a number."""
    op, other = node.target, node.args[1] if len(node.args) > 1 else None
    is_number = isinstance(
        other.meta["val"] if isinstance(other, Node) else other, torch.types.py_sym_types + (int, float)
    )
    overload = op._overloadname.replace("default", "Tensor").replace("Tensor", "Scalar")
    takes_tensor = is_number and str(op._schema.arguments[1].type) == "Tensor"
    return getattr(op.overloadpacket, overload) if takes_tensor and overload in op.overloadpacket.overloads() else op
