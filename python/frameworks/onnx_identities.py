"""Identities for ops that ONNX itself does not define by other ops.

Each function adds nodes to `g`, and returns the names of the results. It raises an error if it does not cover the node.
Its docstring follows the op's name in a description of the change.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from errors import UnsupportedError
from onnx import NodeProto, TensorProto, helper
from onnx_graph import attribute_of
from onnx_nodes import NodeWriter
from onnx_types import onnx_type


def require(is_covered: object) -> None:
    if not is_covered:
        raise UnsupportedError("the identity does not cover this node")


def settings(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def inputs_of(node: NodeProto, count: int) -> list[str]:
    """An input that is left out has the empty name."""
    return [*node.input, *[""] * count][:count]


def separate_bias(g: NodeWriter, node: NodeProto) -> list[str]:
    """With its bias added afterwards."""
    x, weights, bias = node.input
    shape = g.constant([-1] + [1] * (len(g.shape(x)) - 2))
    return [g.Add(getattr(g, node.op_type)(x, weights, **settings(node)), g.Reshape(bias, shape))]


def in_two_dimensions(g: NodeWriter, node: NodeProto) -> list[str]:
    """In two dimensions, of which one has the size 1."""
    require(len(g.shape(node.input[0])) == 3)
    axis, given = g.constant([2]), settings(node)
    given |= {name: [1, *given[name]] for name in ("dilations", "kernel_shape", "strides") if name in given}
    given |= {
        name: [each for pad in given[name] for each in (0, pad)] for name in ("pads", "output_padding") if name in given
    }
    x, weights = (g.Unsqueeze(each, axis) for each in node.input[:2])
    return [g.Squeeze(getattr(g, node.op_type)(x, weights, *node.input[2:], **given), axis)]


def on_matrices(g: NodeWriter, node: NodeProto) -> list[str]:
    """With its batch as more rows of one matrix."""
    x, y = node.input
    rank, (inner, columns) = len(g.shape(x)), g.shape(y)
    require(rank > 2 and inner and columns)
    batch = g.Slice(g.Shape(x), g.constant([0]), g.constant([rank - 1]))
    product = g.MatMul(g.Reshape(x, g.constant([-1, inner])), y)
    return [g.Reshape(product, g.Concat(batch, g.constant([columns]), axis=0))]


def integer_product(g: NodeWriter, node: NodeProto) -> list[str]:
    """As a MatMul of 32-bit integers."""

    def centred(x: str, zero: str) -> str:
        wide: str = g.Cast(x, to=TensorProto.INT32)
        return g.Sub(wide, g.Cast(zero, to=TensorProto.INT32)) if zero else wide

    x, y, x_zero, y_zero = inputs_of(node, 4)
    require(not x_zero or g.shape(x_zero) in ([], [1]))
    return [g.MatMul(centred(x, x_zero), centred(y, y_zero))]


def cast_in_steps(g: NodeWriter, node: NodeProto) -> list[str]:
    """By way of a 32-bit integer."""
    to = attribute_of(node, "to")
    require(to in (TensorProto.UINT8, TensorProto.INT8, TensorProto.UINT16, TensorProto.INT16))
    require(g.element(node.input[0]) != "si32")
    return [g.Cast(g.Cast(node.input[0], to=TensorProto.INT32), to=to)]


def quantize(g: NodeWriter, node: NodeProto) -> list[str]:
    """By dividing, rounding and clipping."""
    x, scale, zero = inputs_of(node, 3)
    element = g.element(zero) if zero else "ui8"
    require(element in ("ui8", "si8") and g.shape(scale) in ([], [1]) and not attribute_of(node, "output_dtype"))
    steps = g.Round(g.Div(x, scale))
    shifted = g.Add(steps, g.Cast(zero, to=onnx_type(g.element(x)))) if zero else steps
    least = 0 if element == "ui8" else -128
    clipped = g.Clip(shifted, g.like(x, least), g.like(x, least + 255))
    return [g.Cast(g.Cast(clipped, to=TensorProto.INT32), to=onnx_type(element))]


def expm1(g: NodeWriter, node: NodeProto) -> list[str]:
    """From Tanh and Exp."""
    [x] = node.input
    # Exp(x) - 1 would lose every digit near 0.
    return [g.Mul(g.Tanh(g.Mul(x, g.like(x, 0.5))), g.Add(g.Exp(x), g.like(x, 1)))]


def waves(g: NodeWriter, like: str, terms: int, length: int) -> tuple[str, str]:
    """Returns the real and imaginary parts of a Fourier transform's matrix, which has a row for each term."""
    # The product is reduced as an integer, because a large angle has few digits after the point.
    turns = g.Mod(g.Mul(g.constant(np.arange(terms)[:, None]), g.constant(np.arange(length))), g.constant(length))
    angles = g.Mul(g.Cast(turns, to=onnx_type(g.element(like))), g.like(like, -2 * math.pi / length))
    return g.Cos(angles), g.Sin(angles)


def stft(g: NodeWriter, node: NodeProto) -> list[str]:
    """As convolutions with sines and cosines."""
    signal, step, window, given_length = inputs_of(node, 4)
    require(g.shape(signal)[2:] in ([], [1]))
    length = int(g.constants[given_length].item() if given_length else g.shape(window)[0] or 0)
    terms = length // 2 + 1 if attribute_of(node, "onesided", 1) else length
    rows = g.Unsqueeze(g.Squeeze(signal, g.constant([2])) if g.shape(signal)[2:] else signal, g.constant([1]))

    def frames_of(matrix: str) -> str:
        kernels = g.Unsqueeze(g.Mul(matrix, window) if window else matrix, g.constant([1]))
        convolved = g.Conv(rows, kernels, kernel_shape=[length], strides=[int(g.constants[step].item())])
        frames: str = g.Unsqueeze(g.Transpose(convolved, perm=[0, 2, 1]), g.constant([3]))
        return frames

    return [g.Concat(*map(frames_of, waves(g, signal, terms, length)), axis=3)]


def grid_sample(g: NodeWriter, node: NodeProto) -> list[str]:
    """By gathering the pixels."""
    image, grid = node.input
    (_, channels, height, width), (_, rows, columns, _) = g.shape(image), g.shape(grid)
    mode, padding = attribute_of(node, "mode", b"linear"), attribute_of(node, "padding_mode", b"zeros")
    require(height and width and channels and rows and columns and b"cubic" not in mode and padding != b"reflection")
    pixels = g.Reshape(image, g.constant([0, 0, -1]))

    def neighbours(axis: int, size: int) -> list[tuple[str, str]]:
        """Returns the places along one axis that a point takes its value from, each with its weight."""
        at = g.Reshape(
            g.Slice(grid, g.constant([axis]), g.constant([axis + 1]), g.constant([3])), g.constant([0, 1, -1])
        )
        span = size - 1 if attribute_of(node, "align_corners", 0) else size
        at = g.Add(g.Mul(g.Add(at, g.like(grid, 1)), g.like(grid, span / 2)), g.like(grid, (size - 1 - span) / 2))
        ends = g.like(grid, 0), g.like(grid, size - 1)
        at = g.Clip(at, *ends) if padding == b"border" else at
        before, one = g.Floor(at), g.like(grid, 1)
        share = g.Sub(at, before)
        taps = (
            [(g.Round(at), one)] if mode == b"nearest" else [(before, g.Sub(one, share)), (g.Add(before, one), share)]
        )
        inside = [(g.Clip(place, *ends), place, weight) for place, weight in taps]
        return [
            (g.Cast(clipped, to=TensorProto.INT64), g.Where(g.Equal(clipped, place), weight, g.like(grid, 0)))
            for clipped, place, weight in inside
        ]

    across, down = neighbours(0, width or 0), neighbours(1, height or 0)
    places = ((g.Add(g.Mul(y, g.constant(width)), x), g.Mul(own, other)) for x, own in across for y, other in down)
    parts = [
        g.Mul(g.GatherElements(pixels, g.Tile(at, g.constant([1, channels, 1])), axis=2), weight)
        for at, weight in places
    ]
    return [g.Reshape(g.Sum(*parts), g.constant([0, channels, rows, columns]))]


# The ops that each function stands for.
IDENTITIES: dict[Callable[[NodeWriter, NodeProto], list[str]], str] = {
    separate_bias: "Conv ConvTranspose",
    in_two_dimensions: "Conv ConvTranspose",
    on_matrices: "MatMul",
    integer_product: "MatMulInteger",
    cast_in_steps: "Cast",
    quantize: "QuantizeLinear",
    expm1: "Expm1",
    stft: "STFT",
    grid_sample: "GridSample",
}
