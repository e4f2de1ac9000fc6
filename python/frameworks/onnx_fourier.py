"""The identities for ONNX's Fourier transforms. onnx_identities.py says what an identity is."""

import math

import numpy as np
from onnx import NodeProto
from onnx_graph import attribute_of
from onnx_nodes import NodeWriter, inputs_of, require
from onnx_types import onnx_type

# The matrix of a longer transform would take over 256 MB.
MAX_LENGTH = 8192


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


def dft(g: NodeWriter, node: NodeProto) -> list[str]:
    """As products with matrices of sines and cosines."""
    signal, given_length, given_axis = inputs_of(node, 3)
    shape = g.shape(signal)
    # The axis is an attribute before opset 20, and an operand with another default from then on.
    axis = g.constants[given_axis].item() if given_axis else attribute_of(node, "axis", 1 if g.opset < 20 else -2)
    axis %= len(shape)
    size, is_inverse, is_onesided = shape[axis] or 0, attribute_of(node, "inverse"), attribute_of(node, "onesided")
    length = int(g.constants[given_length].item()) if given_length else size
    require(0 < size <= length <= MAX_LENGTH and not (is_inverse and is_onesided))
    cosines, sines = (
        g.Transpose(g.Slice(each, g.constant([0]), g.constant([size]), g.constant([1])), perm=[1, 0])
        for each in waves(g, signal, length // 2 + 1 if is_onesided else length, length)
    )
    if is_inverse:
        cosines, sines = g.Div(cosines, g.like(signal, length)), g.Div(sines, g.like(signal, -length))

    # The transformed axis changes places with the last one, so that the real and imaginary parts become rows.
    order = [{axis: len(shape) - 1, len(shape) - 1: axis}.get(i, i) for i in range(len(shape))]
    rows = g.Transpose(signal, perm=order)
    parts = [g.Slice(rows, g.constant([i]), g.constant([i + 1]), g.constant([axis])) for i in range(shape[-1] or 0)]
    real, imaginary = g.MatMul(parts[0], cosines), g.MatMul(parts[0], sines)
    if len(parts) == 2:
        real, imaginary = g.Sub(real, g.MatMul(parts[1], sines)), g.Add(imaginary, g.MatMul(parts[1], cosines))
    return [g.Transpose(g.Concat(real, imaginary, axis=axis), perm=order)]
