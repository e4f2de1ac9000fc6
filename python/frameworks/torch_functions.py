"""Identities for functions of single elements. torch_identities.py has the rules for writing one."""

import math
from typing import Any

import torch
from torch import Tensor


def log10(x: Tensor) -> Any:
    """From log."""
    return torch.log(x) * (1 / math.log(10))


def signbit(x: Tensor) -> Any:
    """By comparing with zero."""
    # The reciprocal tells -0 from 0.
    return torch.logical_or(x < 0, torch.reciprocal(x) < 0)


def fmax(x: Tensor, y: Tensor) -> Any:
    """By comparing."""
    return torch.where(torch.logical_or(x >= y, y != y), x, y)


def fmin(x: Tensor, y: Tensor) -> Any:
    """By comparing."""
    return torch.where(torch.logical_or(x <= y, y != y), x, y)


def hypot(x: Tensor, y: Tensor) -> Any:
    """From a square root."""
    # The squares are taken after scaling, so that they overflow only if the result does.
    larger = torch.maximum(x.abs(), y.abs())
    ratio = torch.where(x.abs() == y.abs(), 1.0, torch.minimum(x.abs(), y.abs()) / larger)
    return larger * torch.sqrt(1 + ratio * ratio)


def scaled_tail(x: Tensor) -> Tensor:
    """Returns exp(x²) erfc(x) for x >= 0. Beyond 1 a continued fraction is used, because 1 - erf(x) loses digits."""
    far = x.clamp(min=1)
    fraction = far
    for k in range(40, 0, -1):
        fraction = far + (k / 2) / fraction
    near = x.clamp(max=1)
    return torch.where(x < 1, torch.exp(near * near) * (1 - torch.erf(near)), 1 / math.sqrt(math.pi) / fraction)


def erfc(x: Tensor) -> Any:
    """From erf and a continued fraction."""
    return torch.where(x < 1, 1 - torch.erf(x), torch.exp(-x * x) * scaled_tail(x.abs()))


def erfcx(x: Tensor) -> Any:
    """From erf and a continued fraction."""
    return torch.where(x < 0, 2 * torch.exp(x * x) - scaled_tail(x.abs()), scaled_tail(x.abs()))


def lgamma(x: Tensor) -> Any:
    """By Stirling's series."""
    # The series holds from 4 on. Smaller values are moved there by Γ(x + 1) = x Γ(x), and negative ones reflected.
    positive = torch.where(x < 0.5, 1 - x, x)
    small = positive.clamp(max=4)
    z = torch.where(positive < 4, positive + 4, positive)
    steps = torch.where(positive < 4, torch.log(small * (small + 1) * (small + 2) * (small + 3)), 0.0)
    w = 1 / (z * z)
    series = (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w / 1680))) / z
    value = (z - 0.5) * torch.log(z) - z + math.log(2 * math.pi) / 2 + series - steps
    sine = torch.sin(math.pi * (x - torch.round(x))).abs()
    return torch.where(x < 0.5, math.log(math.pi) - torch.log(sine) - value, value)


def digamma(x: Tensor) -> Any:
    """By its asymptotic series."""
    positive = torch.where(x < 0, 1 - x, x)
    z = positive + 6
    w = 1 / (z * z)
    value = torch.log(z) - 0.5 / z - w * (1 / 12 - w * (1 / 120 - w / 252)) - 1 / positive
    for k in range(1, 6):
        value = value - 1 / (positive + k)
    angle = math.pi * (x - torch.round(x))
    reflected = torch.where(angle == 0, math.nan, value - math.pi * torch.cos(angle) / torch.sin(angle))
    return torch.where(x < 0, reflected, value)


def scaled_bessel(x: Tensor, order: int) -> Tensor:
    """Returns exp(-|x|) I(|x|) of order 0 or 1: by the power series up to 12, and by the asymptotic series beyond."""
    near, far = x.abs().clamp(max=12), x.abs().clamp(min=12)
    power, asymptotic = torch.ones_like(x), torch.ones_like(x)
    for k in range(24, 0, -1):
        power = 1 + power * near * near / (4 * k * (k + order))
    for k in range(8, 0, -1):
        asymptotic = 1 + asymptotic * (((2 * k - 1) ** 2 - 4 * order) / (8 * k)) / far
    power = power * torch.exp(-near) * (near / 2 if order else 1)
    return torch.where(x.abs() < 12, power, asymptotic * torch.rsqrt(2 * math.pi * far))


def i0e(x: Tensor) -> Any:
    """By its series."""
    return scaled_bessel(x, 0)


def i1e(x: Tensor) -> Any:
    """By its series."""
    return torch.sign(x) * scaled_bessel(x, 1)


def i0(x: Tensor) -> Any:
    """By its series."""
    return i0e(x) * torch.exp(x.abs())


def i1(x: Tensor) -> Any:
    """By its series."""
    return i1e(x) * torch.exp(x.abs())
