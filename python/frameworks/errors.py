"""Separates a framework's objections to a program from the limits and bugs of mlir-shrink's own code.

Only an `ObjectionError` is published as the framework's opinion. Every other exception is inconclusive.
"""

from collections.abc import Iterator
from contextlib import contextmanager


class ObjectionError(Exception):
    """The framework has rejected the program, or has computed a shape that contradicts the program."""


class UnsupportedError(Exception):
    """mlir-shrink cannot hand the program to the framework, or cannot use its results. The program may be legal."""


@contextmanager
def framework_judges(op: str | None = None) -> Iterator[None]:
    """Turns an exception in the block into an objection, whose message starts with `op` or the exception's type.

    Put only the call that checks or runs the program in the block, and prepare its arguments outside.
    """
    try:
        yield
    except (AttributeError, NameError, MemoryError):
        # A name that this version of the framework lacks, or a machine that is too small, says nothing of the program.
        raise
    except Exception as error:
        raise ObjectionError(f"{op or type(error).__name__}: {error}") from error
