"""Identities for ops that ONNX itself does not define by other ops.

Each function adds nodes to `g`, and returns the names of the results. It raises an error if it does not cover the node.
Its docstring follows the op's name in a description of the change.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from onnx import NodeProto, TensorProto
from onnx_convolutions import as_plain_convolution, explicit_pads, in_two_dimensions, separate_bias
from onnx_fourier import dft, stft
from onnx_graph import attribute_of
from onnx_nodes import NodeWriter, inputs_of, require, settings
from onnx_types import onnx_type


def resize_on_all_axes(g: NodeWriter, node: NodeProto) -> list[str]:
    """With a size for every axis."""
    given, (x, region, _, sizes) = settings(node), inputs_of(node, 4)
    [shape] = g.result_shapes
    require(sizes and not region and shape and None not in shape)
    named = [given.pop(name, None) for name in ("axes", "keep_aspect_ratio_policy")]
    require(any(named))
    return [g.Resize(x, "", "", g.constant(shape), **given)]


def resize_as_image(g: NodeWriter, node: NodeProto) -> list[str]:
    """On an image of one row."""
    x, region, scales, sizes = inputs_of(node, 4)
    require(len(g.shape(x)) == 3 and not region and "axes" not in settings(node))
    axis = g.constant([2])
    wanted = g.like(scales or sizes, np.insert(g.constants[scales or sizes], 2, 1))
    operands = [wanted] if scales else ["", wanted]
    return [g.Squeeze(g.Resize(g.Unsqueeze(x, axis), "", *operands, **settings(node)), axis)]


def explicit_sizes(g: NodeWriter, node: NodeProto) -> list[str]:
    """With the sizes that 0 and -1 stand for worked out first."""
    x, shape = node.input
    rank, [length] = len(g.shape(x)), g.shape(shape)
    require(length and shape not in g.constants)
    zero, one = g.constant([0]), g.constant([1])

    def sizes_in(sizes: str, count: int) -> list[str]:
        return [g.Slice(sizes, g.constant([i]), g.constant([i + 1])) for i in range(count)]

    old, new = sizes_in(g.Shape(x), rank), sizes_in(shape, length or 0)
    if not attribute_of(node, "allowzero", 0):
        new = [g.Where(g.Equal(size, zero), old[i], size) if i < rank else size for i, size in enumerate(new)]
    rest = g.Div(reduce(g.Mul, old, one), reduce(g.Mul, (g.Max(size, one) for size in new)))
    explicit = (g.Where(g.Less(size, zero), rest, size) for size in new)
    return [g.Reshape(x, g.Concat(*explicit, axis=0), **settings(node))]


def no_dropout(g: NodeWriter, node: NodeProto) -> list[str]:
    """Left out, as in inference."""
    x, _, is_training = inputs_of(node, 3)
    require(not is_training or not g.constants[is_training])
    return [g.Identity(x)]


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


def cast_in_parts(g: NodeWriter, node: NodeProto) -> list[str]:
    """From parts that fit in 32 bits."""
    [x], to, base = node.input, attribute_of(node, "to"), 1 << 22
    require(g.element(x) == "si64" and to == TensorProto.FLOAT)

    def as_float(whole: str, parts: int) -> str:
        if parts == 1:
            only: str = g.Cast(g.Cast(whole, to=TensorProto.INT32), to=to)
            return only
        high = g.Div(whole, g.constant(base))
        low = g.Sub(whole, g.Mul(high, g.constant(base)))
        total: str = g.Add(g.Mul(as_float(high, parts - 1), g.constant(base, "f32")), as_float(low, 1))
        return total

    return [as_float(x, 3)]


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
    as_plain_convolution: "ConvTranspose",
    explicit_pads: "Conv AveragePool LpPool MaxPool",
    resize_on_all_axes: "Resize",
    resize_as_image: "Resize",
    explicit_sizes: "Reshape",
    no_dropout: "Dropout",
    on_matrices: "MatMul",
    integer_product: "MatMulInteger",
    cast_in_steps: "Cast",
    cast_in_parts: "Cast",
    quantize: "QuantizeLinear",
    expm1: "Expm1",
    stft: "STFT",
    dft: "DFT",
    grid_sample: "GridSample",
}
