"""The lines of a file or of standard input, as text without their line ends."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ... import limits
from ...errors import InputError
from .records import line_error


def read_lines(path: str, source: str, encoding: str) -> Iterator[str]:
    number = 1
    damage: tuple[type[Exception], ...] = ()
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    with ExitStack() as stack:
        binary: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path.lower().endswith(".gz"):
            import gzip
            import zlib

            binary, damage = gzip.GzipFile(fileobj=binary), (gzip.BadGzipFile, EOFError, zlib.error)
        file = io.TextIOWrapper(binary, encoding)
        stack.callback(file.detach)  # standard input stays open
        try:
            while line := file.readline(limits.LINE_LENGTH + 1):
                line = line.removesuffix("\n")
                if len(line) > limits.LINE_LENGTH:
                    cause = f"the line is past the limit of {limits.LINE_LENGTH >> 20} MiB"
                    raise line_error(source, number, cause)
                if "\0" in line:
                    cause = "a NUL character; if this is UTF-16 text, pass --encoding utf-16-le"
                    raise line_error(source, number, cause)
                # Joining files leaves a BOM on later lines too. One that stands alone is a token.
                if line[:1] == "\ufeff" and (number == 1 or line[1:2].strip(" \t")):
                    line = line[1:]
                yield line
                number += 1
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise line_error(
                source,
                number,
                f"this is not {codecs.lookup(encoding).name} text; "
                "name its encoding with --encoding, such as cp1252, utf-16 or euc-jp",
            ) from None
        except damage as error:
            raise line_error(source, number, f"damaged gzip data: {error}") from None
