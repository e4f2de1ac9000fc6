"""Identities that compute Fourier transforms as products of real matrices. torch_identities.py has the rules."""

import math
from typing import Any

import torch
from torch import Tensor


def parts_of(x: Tensor) -> tuple[Tensor, Tensor]:
    pairs = torch.view_as_real(x)
    return pairs.select(-1, 0), pairs.select(-1, 1)


def complex_from(real: Tensor, imaginary: Tensor) -> Tensor:
    return torch.view_as_complex(torch.stack([real, imaginary], -1))


def transformed(
    real: Tensor, imaginary: Tensor | None, dim: int, length: int, results: int, sign: int
) -> tuple[Tensor, Tensor]:
    """Returns the first `results` terms of a transform of `length` along one dimension."""
    # The product is reduced as an integer, because a large angle has few digits after the point.
    turns = torch.arange(real.size(dim))[:, None] * torch.arange(results) % length
    angles = turns.to(real.dtype) * (2 * math.pi / length)
    cosines, sines = torch.cos(angles), torch.sin(angles) * sign

    def times(x: Tensor, matrix: Tensor) -> Tensor:
        return (x.transpose(dim, -1) @ matrix).transpose(dim, -1)

    if imaginary is None:
        return times(real, cosines), times(real, sines)
    return times(real, cosines) - times(imaginary, sines), times(real, sines) + times(imaginary, cosines)


def scale_of(lengths: list[int], normalization: int) -> Any:
    return math.prod(lengths) ** (-normalization / 2)


def conjugate(x: Tensor) -> Any:
    """By its real and imaginary parts."""
    real, imaginary = parts_of(x)
    return complex_from(real, -imaginary)


def magnitude(x: Tensor) -> Any:
    """By its real and imaginary parts."""
    return torch.hypot(*parts_of(x)) if x.is_complex() else NotImplemented


def real_to_complex(x: Tensor, dims: list[int], normalization: int, onesided: bool) -> Any:
    """As a product with matrices of sines and cosines."""
    length = x.size(dims[-1])
    real, imaginary = transformed(x, None, dims[-1], length, length // 2 + 1 if onesided else length, -1)
    for dim in dims[:-1]:
        real, imaginary = transformed(real, imaginary, dim, x.size(dim), x.size(dim), -1)
    scale = scale_of([x.size(dim) for dim in dims], normalization)
    return complex_from(real * scale, imaginary * scale)


def complex_to_complex(x: Tensor, dims: list[int], normalization: int, forward: bool) -> Any:
    """As a product with matrices of sines and cosines."""
    real, imaginary = parts_of(x)
    for dim in dims:
        real, imaginary = transformed(real, imaginary, dim, x.size(dim), x.size(dim), -1 if forward else 1)
    scale = scale_of([x.size(dim) for dim in dims], normalization)
    return complex_from(real * scale, imaginary * scale)


def complex_to_real(x: Tensor, dims: list[int], normalization: int, length: int) -> Any:
    """As a product with matrices of sines and cosines."""
    real, imaginary = parts_of(x)
    for dim in dims[:-1]:
        real, imaginary = transformed(real, imaginary, dim, x.size(dim), x.size(dim), 1)
    # Each term but the first and the middle one also stands for its conjugate, which is not stored.
    terms = torch.arange(x.size(dims[-1])).reshape([-1] + [1] * (x.dim() - 1 - dims[-1] % x.dim()))
    counts = (2 * terms <= length).to(real.dtype) + torch.logical_and(terms > 0, 2 * terms < length).to(real.dtype)
    result, _ = transformed(real * counts, imaginary * counts, dims[-1], length, length, 1)
    return result * scale_of([*(x.size(dim) for dim in dims[:-1]), length], normalization)
