"""Starts onnxruntime's sessions, and tells a gap in onnxruntime from a fault of the model."""

import re
from functools import lru_cache

import onnxruntime
from errors import ObjectionError, UnsupportedError, framework_judges

# onnxruntime has no kernel for an op in this opset or type, lacks a feature of the op, or does not know the opset yet.
GAP = re.compile(r"NOT_IMPLEMENTED|Exception during initialization: .* not supported|ValidateOpsetForDomain")


class NoKernelError(UnsupportedError):
    """onnxruntime cannot run a model that may well be legal."""


def session_of(serialized: bytes, folds_constants: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    levels = onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_BASIC if folds_constants else levels.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # An arena keeps the most memory that its session has ever used, and hundreds of sessions are cached.
    options.enable_cpu_mem_arena = False
    try:
        with framework_judges():
            return onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"], enable_fallback=False)
    except ObjectionError as error:
        if GAP.search(str(error)):
            raise NoKernelError(str(error)) from error
        raise


@lru_cache(maxsize=1024)
def cached_session(serialized: bytes) -> onnxruntime.InferenceSession | None:
    """Returns None if onnxruntime has no kernel, so that a missing kernel is looked for only once."""
    try:
        return session_of(serialized)
    except NoKernelError:
        return None
