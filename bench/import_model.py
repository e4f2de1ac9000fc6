"""Downloads an ONNX model and imports it as MLIR. The benchmark runs this in a release's own venv.

import_model.py '{"repo": ..., "file": ..., "opset": 17, "dims": {"batch_size": 1}}' OUT.mlir

With OUT.onnx, it writes the model as it would be imported.
"""

import json
import subprocess
import sys
import tempfile

import onnx
from huggingface_hub import hf_hub_download

spec, output = json.loads(sys.argv[1]), sys.argv[2]
model = onnx.load(hf_hub_download(spec["repo"], spec["file"]))
for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
    for dim in value.type.tensor_type.shape.dim:
        if dim.dim_param in spec.get("dims", {}):
            dim.dim_value = spec["dims"][dim.dim_param]
if "opset" in spec:
    model = onnx.version_converter.convert_version(model, spec["opset"])
if output.endswith(".onnx"):
    onnx.save(model, output)
    sys.exit()
with tempfile.TemporaryDirectory() as scratch:
    onnx.save(model, f"{scratch}/model.onnx")
    subprocess.run(
        [sys.executable, "-m", "iree.compiler.tools.import_onnx", f"{scratch}/model.onnx", "-o", output], check=True
    )
