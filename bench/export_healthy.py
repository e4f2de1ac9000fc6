"""export.py NAME FOLDER: writes a published model as model.mlir, with inputs and the framework's own outputs.

The folder then has the layout of a job of iree-test-suites.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(0)
Data = tuple[Sequence[Any], Sequence[Any]]


def minilm(folder: Path) -> Data:
    import onnxruntime
    from huggingface_hub import hf_hub_download

    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    importer = [sys.executable, "-m", "iree.compiler.tools.import_onnx", "--opset-version", "17"]
    subprocess.run([*importer, model, "-o", folder / "model.mlir"], check=True)
    ids = RANDOM.integers(1000, 20000, (1, 16))
    inputs = [ids, np.ones_like(ids), np.zeros_like(ids)]
    session = onnxruntime.InferenceSession(model)
    return inputs, session.run(None, {x.name: value for x, value in zip(session.get_inputs(), inputs, strict=True)})


def from_torch(model: Any, example: Any, folder: Path) -> Data:
    import torch
    from iree.turbine import aot

    with torch.no_grad():
        aot.export(model.eval(), torch.from_numpy(example)).save_mlir(folder / "model.mlir")
        return [example], [model(torch.from_numpy(example)).numpy()]


def resnet18(folder: Path) -> Data:
    import timm

    model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    return from_torch(model, RANDOM.standard_normal((1, 3, 224, 224), np.float32), folder)


def distilgpt2(folder: Path) -> Data:
    import torch
    from transformers import AutoModelForCausalLM

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

        def forward(self, ids: Any) -> Any:
            return self.model(ids, use_cache=False).logits

    return from_torch(Logits(), RANDOM.integers(0, 50000, (1, 8)), folder)


def jax_transformer(folder: Path) -> Data:
    import jax
    import jax.numpy as jnp

    width, layers, length = 32, 3, 8
    table = RANDOM.standard_normal((100, width), np.float32)
    weights = RANDOM.standard_normal((layers, 5, width, width), np.float32) / np.float32(width**0.5)

    def layer(x: Any, w: Any) -> Any:
        h = jax.nn.standardize(x)
        scores = jnp.where(jnp.tri(length, dtype=bool), (h @ w[0]) @ (h @ w[1]).T / width**0.5, -1e9)
        x = x + jax.nn.softmax(scores) @ (h @ w[2])
        return x + jax.nn.gelu(jax.nn.standardize(x) @ w[3]) @ w[4], None

    @jax.jit
    def main(ids: Any) -> Any:
        return jax.lax.scan(layer, jnp.asarray(table)[ids], weights)[0] @ table.T

    ids = RANDOM.integers(0, 100, length, np.int32)
    (folder / "model.mlir").write_text(main.lower(ids).as_text(debug_info=True))
    return [ids], [np.asarray(main(ids))]


def main(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    inputs, outputs = {each.__name__: each for each in (minilm, resnet18, distilgpt2, jax_transformer)}[name](folder)
    flags = []
    for flag, arrays in (("input", inputs), ("expected_output", outputs)):
        for i, array in enumerate(arrays):
            np.save(folder / f"{flag}_{i}.npy", array)
            flags.append(f"--{flag}=@{flag}_{i}.npy\n")
    (folder / "run_module_io_flags.txt").write_text("".join(flags))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
