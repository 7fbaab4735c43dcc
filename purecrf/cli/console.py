"""Where results and progress go."""

from __future__ import annotations

import io
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO

from ..formats.files import replacing

CHECK_FAILED = 3  # the exit status when all went well, but the answer is no


@contextmanager
def output(path: str | None, may_gzip: bool = True) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears only when it is complete, gzipped if named so."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        return

    with _unwinding_on_kill(), replacing(path) as file:
        if may_gzip and path.lower().endswith(".gz"):
            from gzip import GzipFile

            # No name or date, and a buffer that absorbs flushes: the same bytes every time.
            zipped: Any = GzipFile("", "wb", 7, file, mtime=0)
            with io.BufferedWriter(zipped) as buffered:
                yield buffered
        else:
            yield file


@contextmanager
def _unwinding_on_kill() -> Iterator[None]:
    """Treat `kill` like Ctrl-C for a while, so that an unfinished file is removed."""
    import signal

    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                with suppress(ValueError):  # only the main thread may set handlers
                    signal.signal(number, lambda caught, _: sys.exit(128 + caught))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def encoded(text: str, encoding: str = "utf-8") -> bytes:
    return text.encode(encoding, "backslashreplace")


def show(lines: Iterable[str], file: BinaryIO | None = None) -> None:
    (file or sys.stdout.buffer).write(encoded("".join(f"{line}\n" for line in lines)))


def warn(message: str) -> None:
    print(f"purecrf: warning: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """Text from a model or a file, without characters that would break a table or a terminal."""
    return text if text.isprintable() else repr(text)[1:-1]


def table(rows: Sequence[Sequence[object]], alignment: str) -> list[str]:
    """Rows as aligned lines. `alignment` has a < or a > for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [
        "  ".join(f"{c:{side}{width}}" for c, side, width in zip(row, alignment, widths)).rstrip()
        for row in cells
    ]


class Progress:
    """One self-erasing line on standard error, if that is a terminal."""

    def __init__(self, command: str, wanted: bool = True) -> None:
        self._command = command
        self._on = wanted and sys.stderr.isatty()
        self._start = time.monotonic()
        self._due = self._start + 0.5  # a short run shows nothing
        self._width = 0

    def count(self, done: int, what: str = "sequences") -> None:
        if self._on and time.monotonic() >= self._due:
            self.stage(f"{done:,} {what}")

    def stage(self, text: str) -> None:
        if self._on:
            now = time.monotonic()
            self._due = now + 0.1
            self._write(f"{self._command}: {text} ({now - self._start:.0f} s)")

    def _write(self, line: str) -> None:
        print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._write("")
