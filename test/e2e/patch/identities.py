"""Compares each identity with the op that it stands for, in PyTorch itself. Prints those that differ."""

import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "python/frameworks"))

import torch  # noqa: E402
from torch.utils._pytree import tree_leaves  # noqa: E402
from torch_identities import IDENTITIES  # noqa: E402

torch.manual_seed(0)
LINE = torch.cat([torch.linspace(-20, 20, 401) + 0.013, torch.tensor([0.0, -0.0, 1e-3, 0.5, 1, 2, 60])])
GRID = torch.randn(3, 1, 5, 6)
TIES = torch.tensor([[1.0, 1, 0, math.nan, 3], [2, -1, -1, 2, 2]])
HOLES = torch.tensor([[4.0, math.nan, 1, 3, math.nan], [5, 2, 7, 1, 0], [math.nan] * 5])
BEYOND = torch.tensor([[1.0, math.nan, math.inf], [math.inf, 1, math.nan]])
WAVES = torch.randn(4, 5, dtype=torch.complex64)
SQUARE = torch.randn(2, 4, 4) + 3 * torch.eye(4).flip(0)
RIGHT = torch.randn(2, 4, 3)
SINGULAR = torch.tensor([[1.0, 2], [2, 4]])

# The arguments to try, for the ops that take more than one line of numbers.
CASES = {
    "fmax": [(TIES, TIES.flip(1))],
    "fmin": [(TIES, TIES.flip(1))],
    "hypot": [(LINE * 1e30, LINE.flip(0)), (LINE, LINE)],
    "special_erfcx": [(LINE[LINE > -5],)],
    "squeeze.dims": [(GRID, [1, -1])],
    "as_strided": [(GRID, [2, 3], [7, 2], 4)],
    "diagonal_scatter": [(GRID, torch.randn(3, 1, 4), 2, 2, 3), (GRID, torch.randn(1, 5, 3), -1, 3, 0)],
    "index_fill.int_Scalar": [(GRID, 2, torch.tensor([0, -1]), 7.0)],
    "index_fill.int_Tensor": [(GRID, -1, torch.tensor([3]), torch.tensor(7.0))],
    "put": [(GRID, torch.tensor([1, -2, 1]), torch.ones(3), True)],
    "cummax": [(TIES, 1), (GRID, 0)],
    "cummin": [(TIES, 1), (GRID, -2)],
    "any.dim": [(TIES - 2, 0, True)],
    "all.dim": [(TIES, 1)],
    "kthvalue": [(GRID, 2, 2), (GRID, 6, -1, True), (BEYOND, 2), (BEYOND, 3)],
    "median": [(GRID,)],
    "median.dim": [(GRID, 3), (BEYOND, 1)],
    "nanmedian": [(HOLES,)],
    "nanmedian.dim": [(HOLES[:2], 1, True)],
    "_conj": [(WAVES,)],
    "conj_physical": [(WAVES,)],
    "abs": [(WAVES * 1e30,), (WAVES * 0,)],
    "_fft_r2c": [(GRID, [2, 3], 1, True), (GRID, [2], 0, False)],
    "_fft_c2c": [(WAVES, [0, 1], 2, False)],
    "_fft_c2r": [(WAVES, [0, 1], 2, 8), (WAVES, [1], 0, 9)],
    "mm": [(torch.ones(2, 0), torch.ones(0, 3))],
    "bmm": [(torch.ones(2, 2, 0), torch.ones(2, 0, 3))],
    "_cdist_forward": [(GRID, GRID * 2, p, None) for p in (0.0, 1.5, math.inf)],
    "linalg_inv_ex": [(SQUARE,)],
    "linalg_solve": [(SQUARE, RIGHT), (SQUARE, RIGHT[..., 0])],
    "linalg_solve_ex": [(SQUARE, RIGHT)],
    "linalg_solve_triangular": [(SQUARE, RIGHT)],
    "triangular_solve": [(RIGHT, SQUARE, False, True, True)],
    "linalg_cholesky_ex": [(SQUARE @ SQUARE.mT,)],
}
NAMED = {"linalg_solve_triangular": {"upper": True}}

for identity, names in IDENTITIES.items():
    for name in names.split():
        packet, _, overload = name.partition(".")
        op = getattr(getattr(torch.ops.aten, packet), overload or "default")
        for args in CASES.get(name, [(LINE,)]):
            got, right = (tree_leaves(each(*args, **NAMED.get(name, {}))) for each in (identity, op))
            try:
                torch.testing.assert_close(
                    got, [each.resolve_conj() for each in right], rtol=1e-4, atol=2e-5, equal_nan=True
                )
            except AssertionError as error:
                print(name, " ".join(str(error).split()))

inverse = next(identity for identity, names in IDENTITIES.items() if names == "linalg_inv_ex")
if inverse(SINGULAR)[1] != torch.linalg.inv_ex(SINGULAR).info:
    print("linalg_inv_ex has the wrong status for a singular matrix")
