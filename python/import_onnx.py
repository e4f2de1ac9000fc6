"""import_onnx.py MODEL OUTPUT [OPSET]: IREE's importer, which leaves out the names of the nodes.

This also writes OUTPUT.names: the same lines without the weights, each ending in its node's name, and then
a comment with the names of the graph's outputs.
"""

import json
import sys
from pathlib import Path
from typing import Any

import onnx
from iree.compiler.extras import onnx_importer
from iree.compiler.tools.import_onnx import __main__ as importer


def main(model: str, output: str, opset: str | None = None) -> None:
    # The importer's own flag for this is missing before 3.0, and never lowers the opset.
    if opset:
        converted = onnx.version_converter.convert_version(onnx.load(model), int(opset))
        model = f"{output}.onnx"
        onnx.save(converted, model, save_as_external_data=True, convert_attribute=False, size_threshold=1 << 20)

    modules: list[Any] = []
    outputs: list[str] = []
    create = onnx_importer.ModelInfo.create_module

    def create_kept(info: Any, *args: Any, **options: Any) -> Any:
        outputs[:] = [output.name for output in info.model_proto.graph.output]
        modules.append(create(info, *args, **options))
        return modules[-1]

    onnx_importer.ModelInfo.create_module = create_kept
    importer.main(importer.parse_arguments([model, "-o", output]))
    located = modules[0].operation.get_asm(large_elements_limit=0, enable_debug_info=True, use_local_scope=True)
    Path(f"{output}.names").write_text(f"{located}\n// outputs: {json.dumps(outputs)}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
