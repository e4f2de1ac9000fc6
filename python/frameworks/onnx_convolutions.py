"""The identities for ONNX's convolutions and pools. onnx_identities.py says what an identity is."""

from onnx import NodeProto
from onnx_nodes import NodeWriter, require, settings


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


def explicit_pads(g: NodeWriter, node: NodeProto) -> list[str]:
    """With its padding written out."""
    given, sizes = settings(node), [size or 0 for size in g.shape(node.input[0])[2:]]
    mode, ones = given.pop("auto_pad"), [1] * len(sizes)
    kernel = given.get("kernel_shape") or [size or 0 for size in g.shape(node.input[1])[2:]]
    require(mode.startswith(b"SAME") and all(sizes) and all(kernel))
    windows = zip(sizes, kernel, given.get("strides", ones), given.get("dilations", ones), strict=True)
    totals = [max(0, (width - 1) * gap - (size - 1) % stride) for size, width, stride, gap in windows]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return [getattr(g, node.op_type)(*node.input, **given, pads=less + more if mode == b"SAME_UPPER" else more + less)]


def as_plain_convolution(g: NodeWriter, node: NodeProto) -> list[str]:
    """As a Conv of its input spread out with zeros."""
    x, weights, *bias = node.input
    given, (channels, per_group, *kernel) = settings(node), [size or 0 for size in g.shape(weights)]
    require(given.get("auto_pad", b"NOTSET") == b"NOTSET" and "output_shape" not in given)
    count, groups = len(kernel), given.get("group", 1)
    strides, gaps = (given.get(name, [1] * count) for name in ("strides", "dilations"))
    pads, extra = given.get("pads", [0] * 2 * count), given.get("output_padding", [0] * count)
    before = [gaps[i] * (kernel[i] - 1) - pads[i] for i in range(count)]
    # Spreading has already put zeros after the last element.
    after = [gaps[i] * (kernel[i] - 1) - pads[count + i] + extra[i] - (strides[i] - 1) for i in range(count)]
    require(min(before + after) >= 0)
    for axis, stride in enumerate(strides, 2):
        x = spread(g, x, axis, stride) if stride > 1 else x

    # A transposed convolution has its channels the other way round within each group, and its kernel reversed.
    grouped = g.Reshape(weights, g.constant([groups, channels // groups, per_group, -1]))
    taps = g.constant(list(reversed(range(g.shape(grouped)[3] or 0))))
    turned = g.Transpose(g.Gather(grouped, taps, axis=3), perm=[0, 2, 1, 3])
    kernels = g.Reshape(turned, g.constant([groups * per_group, channels // groups, *kernel]))
    return [g.Conv(x, kernels, *bias, group=groups, dilations=gaps, kernel_shape=kernel, pads=before + after)]


def spread(g: NodeWriter, x: str, axis: int, stride: int) -> str:
    """Puts `stride - 1` zeros after each element along an axis."""
    shape = g.shape(x)
    require(None not in shape[axis + 1 :])
    pads = [0] * 2 * (len(shape) + 1)
    pads[len(shape) + 1 + axis + 1] = stride - 1
    padded = g.Pad(g.Unsqueeze(x, g.constant([axis + 1])), g.constant(pads))
    joined: str = g.Reshape(padded, g.constant([*[0] * axis, -1, *shape[axis + 1 :]]))
    return joined
