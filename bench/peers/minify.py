"""minify.py PROGRAM.pt2 SCRIPT: runs PyTorch's minifier, with a test script on each candidate's MLIR."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import torch
from functorch.compile import minifier
from iree.turbine import aot
from torch.fx.experimental.proxy_tensor import make_fx

program, script = torch.export.load(sys.argv[1]), sys.argv[2]


def still_fails(graph: torch.fx.GraphModule, inputs: Sequence[Any]) -> bool:
    try:
        aot.export(torch.export.export(graph, tuple(inputs))).save_mlir("in.mlir")
    except Exception:  # A cut can leave a graph that does not export.
        return False
    return subprocess.run([script], check=False).returncode == 0


# The minifier takes a graph of aten ops whose weights are all inputs.
with torch.no_grad():
    inputs = program._graph_module_flat_inputs(*program.example_inputs)
    minifier(make_fx(program.graph_module)(*inputs), list(inputs), still_fails, dump_state=lambda *_: None)
