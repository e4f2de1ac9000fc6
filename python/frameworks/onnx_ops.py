"""What ONNX's schemas do not say about its ops: which of them round, and which have several right answers."""

import onnx
from onnx_graph import attribute_of

# The results of these ops hold elements of their operands, or constants. Any type that has those elements will do.
MOVING = frozenset(
    """
    CenterCropPad Compress Concat ConcatFromSequence Constant ConstantOfShape DepthToSpace Dropout Expand EyeLike
    Flatten Gather GatherElements GatherND Identity If Loop MaxUnpool OneHot Optional OptionalGetElement
    OptionalHasElement Pad Reshape ReverseSequence Scan Scatter ScatterElements ScatterND SequenceAt SequenceConstruct
    SequenceEmpty SequenceErase SequenceInsert SequenceLength SequenceMap Shape Size Slice SpaceToDepth Split
    SplitToSequence Squeeze TensorScatter Tile Transpose Trilu Unsqueeze Where
    """.split()
)
# These ops compute something, and every correct implementation gives the same values for the same operands.
EXACT = frozenset(
    """
    Abs ArgMax ArgMin BitCast Ceil Clip Equal Floor GlobalMaxPool Greater GreaterOrEqual Hardmax IsInf IsNaN Less
    LessOrEqual Max MaxPool Min Neg NonZero ReduceMax ReduceMin Relu Round Sign ThresholdedRelu TopK Unique
    """.split()
)
# These ops round nothing but their result.
ROUNDING_ONCE = ("Add", "Sub", "Mul", "Div")
SUMS = ("Sum", "ReduceSum", "CumSum")
CASTING = ("Cast", "CastLike")
SCATTERS = ("Scatter", "ScatterElements", "ScatterND")

# For each op that picks the largest or smallest elements, the position of the result that says where they are.
PICKED_PLACES = {"ArgMax": 0, "ArgMin": 0, "Hardmax": 0, "MaxPool": 1, "TopK": 1}

# The positions of float operands that no implementation rounds. The slightest change to one of them would change the
# result's shape, or would turn a power of a negative number into NaN.
SETTINGS = {"Pow": (1,), "Range": (0, 1, 2), "Resize": (1, 2), "Upsample": (1,)}


def reduction_of(node: onnx.NodeProto) -> str:
    return str(attribute_of(node, "reduction", b"none").decode())


def rounds(node: onnx.NodeProto) -> bool:
    """Says whether the node may round. Any op that is not listed here is taken to."""
    if node.op_type in SCATTERS:
        return reduction_of(node) in ("add", "mul")
    return node.op_type not in MOVING and node.op_type not in EXACT
