"""Python imports this at start-up, from PYTHONPATH. It makes the process record its compiles and their inputs."""

import importlib.machinery
import importlib.util
import os
import sys

# The script may start an older Python for some other purpose.
if sys.version_info >= (3, 9):  # noqa: UP036
    from mlir_shrink_capture import bindings, files, home, imports, jax_exports, processes, runs, torch_exports

    processes.watch_processes()
    imports.watch_imports(bindings.WATCHERS)
    if home.CHECKS_RESULTS:
        imports.watch_imports({**torch_exports.WATCHERS, **jax_exports.WATCHERS, **runs.WATCHERS})
    files.watch_files()

# This file hides any other of its name, so that one is run too.
_others = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(os.path.abspath(__file__))]
_spec = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _spec and _spec.loader:
    _spec.loader.exec_module(importlib.util.module_from_spec(_spec))
