"""Identities for ops that move or choose elements. torch_identities.py has the rules for writing one."""

import math
from typing import Any

import torch
from torch import Tensor


def squeeze(x: Tensor, dims: list[int]) -> Any:
    """One dimension at a time."""
    for dim in sorted((dim % max(x.dim(), 1) for dim in dims), reverse=True):
        x = x.squeeze(dim)
    return x


def as_strided(x: Tensor, sizes: list[int], strides: list[int], offset: int | None = None) -> Any:
    """By gathering the elements."""
    places = torch.full([1], offset or 0)
    for size, stride in zip(sizes, strides, strict=True):
        places = (places[:, None] + torch.arange(size) * stride).reshape(-1)
    return x.reshape(-1).index_select(0, places).reshape(sizes)


def along(values: Tensor, dim: int, like: Tensor) -> Tensor:
    """Turns a vector so that it broadcasts along one dimension of `like`."""
    return values.reshape([-1] + [1] * (like.dim() - 1 - dim % like.dim()))


def diagonal_scatter(x: Tensor, source: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    """By choosing with a mask."""
    rows, columns = (along(torch.arange(x.size(dim)), dim, x) for dim in (dim1, dim2))
    places = torch.minimum(rows, columns).clamp(max=source.size(-1) - 1).expand(x.shape)
    spread = (
        source.unsqueeze(-1)
        .movedim((-2, -1), (dim1, dim2))
        .expand([*(-1 if dim != dim2 % x.dim() else x.size(dim) for dim in range(x.dim()))])
    )
    return torch.where(columns - rows == offset, spread.gather(dim1, places), x)


def index_fill(x: Tensor, dim: int, index: Tensor, value: Any) -> Any:
    """By choosing with a mask."""
    places = torch.where(index < 0, index + x.size(dim), index).reshape(-1, 1)
    is_filled = (places == torch.arange(x.size(dim))).to(torch.int32).sum(0) > 0
    return torch.where(along(is_filled, dim, x), torch.zeros_like(x) + value, x)


def put(x: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Any:
    """As an index_put of the flat tensor."""
    places = torch.where(index < 0, index + x.numel(), index).reshape(-1)
    return x.reshape(-1).index_put([places], source.reshape(-1), accumulate).reshape(x.shape)


def running_extreme(x: Tensor, dim: int, beats: Any) -> Any:
    """Each step doubles the stretch that an element has seen. The last of equal elements wins, as does a NaN."""
    if x.dim() == 0 or not isinstance(x.size(dim), int):
        return NotImplemented
    count = x.size(dim)
    values, places = x, along(torch.arange(count), dim, x).expand(x.shape)
    for step in (2**power for power in range((count - 1).bit_length())):
        before = (torch.arange(count) - step).clamp(min=0)
        earlier = values.index_select(dim, before)
        keeps = torch.logical_or(beats(values, earlier), values != values)
        values, places = (
            torch.where(keeps, values, earlier),
            torch.where(keeps, places, places.index_select(dim, before)),
        )
    return values, places


def cummax(x: Tensor, dim: int) -> Any:
    """By comparing ever longer stretches."""
    return running_extreme(x, dim, torch.ge)


def cummin(x: Tensor, dim: int) -> Any:
    """By comparing ever longer stretches."""
    return running_extreme(x, dim, torch.le)


def at_rank(x: Tensor, rank: Tensor, dim: int, keepdim: bool) -> Any:
    """Returns the element that would be at `rank` if a dimension were sorted with its NaNs last, and where it is."""
    _, order = torch.where(x != x, math.inf, x).sort(dim) if x.is_floating_point() else x.sort(dim)
    places = order.gather(dim, rank)
    if x.is_floating_point():
        # A NaN has been sorted as an infinity, so either may be in the place of the other.
        nan, infinity = (mask.to(torch.int32).argmax(dim, keepdim=True) for mask in (x != x, x == math.inf))
        found = x.gather(dim, places)
        places = torch.where(rank >= count_along(x == x, dim), nan, torch.where(found != found, infinity, places))
    values = x.gather(dim, places)
    return (values, places) if keepdim else (values.squeeze(dim), places.squeeze(dim))


def count_along(mask: Tensor, dim: int) -> Tensor:
    return mask.to(torch.int64).sum(dim, keepdim=True)


def any_along(x: Tensor, dim: int, keepdim: bool = False) -> Any:
    """By counting."""
    return ((x != 0).to(torch.int32).sum(dim, keepdim) > 0).to(x.dtype if x.dtype == torch.uint8 else torch.bool)


def all_along(x: Tensor, dim: int, keepdim: bool = False) -> Any:
    """By counting."""
    return ((x == 0).to(torch.int32).sum(dim, keepdim) == 0).to(x.dtype if x.dtype == torch.uint8 else torch.bool)


def kthvalue(x: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Any:
    """By sorting."""
    return at_rank(x, count_along(x == x, dim) * 0 + (k - 1), dim, keepdim)


def nanmedian_along(x: Tensor, dim: int, keepdim: bool = False) -> Any:
    """By sorting."""
    return at_rank(x, (count_along(x == x, dim) - 1).clamp(min=0) // 2, dim, keepdim)


def median_along(x: Tensor, dim: int, keepdim: bool = False) -> Any:
    """By sorting."""
    # The median of anything with a NaN is that NaN, which is sorted last.
    return at_rank(x, torch.where(count_along(x != x, dim) > 0, x.size(dim) - 1, (x.size(dim) - 1) // 2), dim, keepdim)


def median(x: Tensor) -> Any:
    """By sorting."""
    return median_along(x.reshape(-1), 0)[0]


def nanmedian(x: Tensor) -> Any:
    """By sorting."""
    return nanmedian_along(x.reshape(-1), 0)[0]
