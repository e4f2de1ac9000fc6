"""run_compiler.py NAME COMMAND...: runs a compiler for a script, records it, and ends as the compiler did."""

from __future__ import annotations

import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, os.path.dirname(__file__))

from mlir_shrink_capture.home import CHECKS_RESULTS  # noqa: E402
from mlir_shrink_capture.record import Record, without_hook  # noqa: E402

PR_SET_PDEATHSIG = 1
STANDARD_INPUT = ("-", "/dev/stdin")


def given_environment() -> dict[str, str]:
    """Python changes its own locale variables as it starts. Linux still has those that it was given."""
    given = Path("/proc/self/environ")
    if not given.exists():
        return dict(os.environ)
    pairs = (os.fsdecode(entry).partition("=") for entry in given.read_bytes().split(b"\0") if entry)
    return {name: value for name, _, value in pairs}


def with_response_files(words: list[str], depth: int = 0) -> list[str]:
    """A response file may be gone when the compile is repeated, and it may name the input."""

    def expanded(word: str) -> list[str]:
        if depth > 8 or not word.startswith("@") or not os.path.isfile(word[1:]):
            return [word]
        try:
            return with_response_files(shlex.split(Path(word[1:]).read_text()), depth + 1)
        except ValueError:
            return [word]

    return [part for word in words for part in expanded(word)]


def die_with_parent() -> None:
    """A script that kills this process means to kill the compiler."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def output_in(args: list[str]) -> str:
    named = [word for before, word in zip(["", *args], args) if before in ("-o", "--o")]  # noqa: B905
    joined = [word.partition("=")[2] for word in args if word.startswith(("-o=", "--o="))]
    return [*named, *joined, "-"][0]


def run(name: str, command: list[str]) -> int:
    program = shutil.which(command[0])
    # Without the hook, a wheel's Python launcher does not record the same compile again.
    environment = without_hook(given_environment())
    args = with_response_files(command[1:])
    if program is None or any(word.lstrip("-").startswith(("version", "help", "iree-hal-list-")) for word in args):
        os.execve("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *command], environment)

    inputs = [word for before, word in zip(["", *args], args) if before not in ("-o", "--o")]  # noqa: B905
    has_dash = any(word in STANDARD_INPUT for word in inputs)
    reads_stdin = has_dash or all(word.startswith("-") or not os.path.exists(word) for word in inputs)
    record = Record()
    if reads_stdin:
        with open(record.module, "wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
    record.begin([os.path.abspath(program), *args], name, environment)
    # A run of the compiled module is recognized by the module's contents, so printed output goes through a file.
    links_output = CHECKS_RESULTS and os.path.basename(program) == "iree-compile"
    is_diverted = links_output and output_in(args) == "-"
    output = record.folder / "output" if is_diverted else Path(output_in(args))
    with contextlib.ExitStack() as files:
        stdin = files.enter_context(open(record.module, "rb")) if reads_stdin else None
        stdout = files.enter_context(open(output, "wb")) if is_diverted else None
        status = subprocess.call(
            command, stdin=stdin, stdout=stdout, env=environment, close_fds=False, preexec_fn=die_with_parent
        )
    record.end(has_passed=status == 0)
    if links_output and status == 0 and output.is_file():
        record.link_output(output)
    if is_diverted:
        with contextlib.suppress(BrokenPipeError), open(output, "rb") as printed, open(1, "wb", closefd=False) as own:
            shutil.copyfileobj(printed, own)
        output.unlink()

    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    sys.exit(run(sys.argv[1], sys.argv[2:]))
