"""Identities for linear algebra. torch_identities.py has the rules for writing one.

An elimination is written out step by step, so it is only for the small matrices of geometry, such as a camera's.
"""

import math
from typing import Any

import torch
from torch import Tensor


def empty_product(x: Tensor, y: Tensor) -> Any:
    """As zeros, because it sums no terms."""
    is_empty = isinstance(x.size(-1), int) and x.size(-1) == 0
    return torch.zeros([*x.shape[:-1], y.size(-1)], dtype=x.dtype) if is_empty else NotImplemented


def cdist(x: Tensor, y: Tensor, p: float, _mode: int | None = None) -> Any:
    """From the differences of all pairs."""
    gaps = (x.unsqueeze(-2) - y.unsqueeze(-3)).abs()
    if p in (0, math.inf):
        return gaps.amax(-1) if p else (gaps != 0).to(x.dtype).sum(-1)
    return gaps.pow(p).sum(-1).pow(1 / p)


def is_small(matrix: Tensor) -> bool:
    return isinstance(matrix.size(-1), int) and 0 < matrix.size(-1) <= 16 and not matrix.is_complex()


def status_after(status: Tensor, step: int, has_failed: Tensor) -> Tensor:
    """PyTorch reports the first step that fails, counted from 1, and 0 for success."""
    return torch.where(torch.logical_and(status == 0, has_failed), step + 1, status)


def eliminated(matrix: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """Solves a system by Gauss-Jordan elimination, with the largest element of each column as its pivot."""
    size, batch = matrix.size(-1), torch.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    both = torch.cat([each.expand(*batch, *each.shape[-2:]) for each in (matrix, right)], -1)
    rows, status = torch.arange(size)[:, None], torch.zeros(batch, dtype=torch.int32)
    for k in range(size):
        is_pivot = rows == torch.where(rows >= k, both[..., k : k + 1].abs(), -1.0).argmax(-2, keepdim=True)
        pivot = torch.where(is_pivot, both, 0.0).sum(-2, keepdim=True)
        status = status_after(status, k, pivot[..., 0, k] == 0)
        both, pivot = torch.where(is_pivot, both[..., k : k + 1, :], both), pivot / pivot[..., k : k + 1]
        both = torch.where(rows == k, pivot, both - both[..., k : k + 1] * pivot)
    return both[..., size:], status


def inverse(matrix: Tensor, check_errors: bool = False) -> Any:
    """By elimination."""
    if not is_small(matrix):
        return NotImplemented
    rows = torch.arange(matrix.size(-1))
    return eliminated(matrix, (rows[:, None] == rows).to(matrix.dtype))


def solve_with_status(matrix: Tensor, right: Tensor, left: bool = True, check_errors: bool = False) -> Any:
    """By elimination."""
    if not is_small(matrix):
        return NotImplemented
    if right.dim() == 1 or right.shape == matrix.shape[:-1]:
        result, status = eliminated(matrix, right.unsqueeze(-1))
        return result.squeeze(-1), status
    result, status = eliminated(matrix, right) if left else eliminated(matrix.mT, right.mT)
    return result if left else result.mT, status


def solve(matrix: Tensor, right: Tensor, left: bool = True) -> Any:
    """By elimination."""
    return solve_with_status(matrix, right, left)[0] if is_small(matrix) else NotImplemented


def solve_triangular(matrix: Tensor, right: Tensor, upper: bool, left: bool = True, unitriangular: bool = False) -> Any:
    """By substitution."""
    if not is_small(matrix):
        return NotImplemented
    if not left:
        return solve_triangular(matrix.mT, right.mT, not upper, True, unitriangular).mT
    rows = torch.arange(matrix.size(-1))[:, None]
    for k in sorted(range(matrix.size(-1)), reverse=upper):
        known = right[..., k : k + 1, :] / (1 if unitriangular else matrix[..., k : k + 1, k : k + 1])
        rest = torch.where(rows < k if upper else rows > k, right - matrix[..., k : k + 1] * known, right)
        right = torch.where(rows == k, known, rest)
    return right


def triangular_solve(
    right: Tensor, matrix: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Any:
    """By substitution."""
    if not is_small(matrix):
        return NotImplemented
    result = solve_triangular(matrix.mT if transpose else matrix, right, upper != transpose, True, unitriangular)
    return result, matrix.expand(*result.shape[:-2], *matrix.shape[-2:])


def cholesky(matrix: Tensor, upper: bool = False, check_errors: bool = False) -> Any:
    """Column by column."""
    if not is_small(matrix):
        return NotImplemented
    rest, rows, columns = matrix.mT if upper else matrix, torch.arange(matrix.size(-1))[:, None], []
    status = torch.zeros(matrix.shape[:-2], dtype=torch.int32)
    for k in range(matrix.size(-1)):
        status = status_after(status, k, torch.logical_not(rest[..., k, k] > 0))
        columns.append(torch.where(rows >= k, rest[..., k : k + 1] / rest[..., k : k + 1, k : k + 1].sqrt(), 0.0))
        rest = rest - columns[-1] * columns[-1].mT
    lower = torch.cat(columns, -1)
    return lower.mT if upper else lower, status
