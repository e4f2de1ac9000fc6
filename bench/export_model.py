"""Downloads a model of the transformers library and exports it with iree-turbine.

export_model.py '{"repo": ..., "inputs": {"input_ids": "1x16xint64"}, "decompose": true}' OUT.mlir

With OUT.pt2, it writes PyTorch's own exported program.
"""

import json
import sys
from typing import Any

import torch
from iree.turbine import aot
from transformers import AutoModel


class FirstOutput(torch.nn.Module):
    def __init__(self, repo: str, names: list[str]) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(repo).float()
        self.model.config.use_cache = False
        self.names = names

    def forward(self, *inputs: Any) -> Any:
        return self.model(**dict(zip(self.names, inputs, strict=True)))[0]


def ones(tensor_type: str) -> Any:
    *shape, element = tensor_type.split("x")
    return torch.ones([int(size) for size in shape], dtype=getattr(torch, element))


spec, output = json.loads(sys.argv[1]), sys.argv[2]
with torch.no_grad():
    model = FirstOutput(spec["repo"], list(spec["inputs"])).eval()
    program = torch.export.export(model, tuple(map(ones, spec["inputs"].values())))
    if spec.get("decompose"):
        program = program.run_decompositions()
    if output.endswith(".pt2"):
        torch.export.save(program, output)
    else:
        aot.export(program).save_mlir(output)
