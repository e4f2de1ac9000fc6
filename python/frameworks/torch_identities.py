"""Identities for ops that PyTorch itself does not define by other ops, or only by ops that IREE lacks too.

Each function takes the op's arguments, and returns `NotImplemented` for those that it does not cover. Its docstring
follows the op's name in a description of the change. The function is copied into patch.py, with the functions of its
module that it calls, so it may use nothing else but `torch`, `math`, `Any` and `Tensor`.
"""

from collections.abc import Callable
from typing import Any

import torch_fourier as fourier
import torch_functions as functions
import torch_indexing as indexing
import torch_matrices as matrices

# The ops that each function stands for, without `aten.` and `.default`.
IDENTITIES: dict[Callable[..., Any], str] = {
    functions.log10: "log10",
    functions.signbit: "signbit",
    functions.fmax: "fmax",
    functions.fmin: "fmin",
    functions.hypot: "hypot",
    functions.erfc: "erfc",
    functions.erfcx: "special_erfcx",
    functions.lgamma: "lgamma",
    functions.digamma: "digamma",
    functions.i0: "i0",
    functions.i0e: "special_i0e",
    functions.i1e: "special_i1e",
    functions.i1: "special_i1",
    indexing.squeeze: "squeeze.dims",
    indexing.as_strided: "as_strided",
    indexing.diagonal_scatter: "diagonal_scatter",
    indexing.index_fill: "index_fill.int_Scalar index_fill.int_Tensor",
    indexing.put: "put",
    indexing.cummax: "cummax",
    indexing.cummin: "cummin",
    indexing.any_along: "any.dim",
    indexing.all_along: "all.dim",
    indexing.kthvalue: "kthvalue",
    indexing.median: "median",
    indexing.median_along: "median.dim",
    indexing.nanmedian: "nanmedian",
    indexing.nanmedian_along: "nanmedian.dim",
    fourier.conjugate: "_conj conj_physical",
    fourier.magnitude: "abs",
    fourier.real_to_complex: "_fft_r2c",
    fourier.complex_to_complex: "_fft_c2c",
    fourier.complex_to_real: "_fft_c2r",
    matrices.empty_product: "mm bmm",
    matrices.cdist: "_cdist_forward",
    matrices.inverse: "linalg_inv_ex",
    matrices.solve: "linalg_solve",
    matrices.solve_with_status: "linalg_solve_ex",
    matrices.solve_triangular: "linalg_solve_triangular",
    matrices.triangular_solve: "triangular_solve",
    matrices.cholesky: "linalg_cholesky_ex",
}
