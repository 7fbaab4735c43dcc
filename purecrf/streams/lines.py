"""Files cut into records: the lines that make one sequence."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from .. import limits
from ..errors import InputError
from ..features.items import too_long


class Record(NamedTuple):
    format: str
    source: str
    line: int  # number of the first line
    lines: list[str]

    def error(self, cause: object, offset: int = 0) -> InputError:
        return line_error(self.source, self.line + offset, cause)


def line_error(source: str, line: int, cause: object) -> InputError:
    return InputError(f"{source}, line {line}: {cause}")


def read_records(path: str, input_format: str, encoding: str) -> Iterator[Record]:
    """Each record of a file, or of standard input for "-", as soon as it is complete."""
    source = "standard input" if path == "-" else path
    one_line = input_format in ("text", "jsonl")
    block: list[str] = []
    number = size = 0
    for number, line in enumerate(_read_lines(path, source, encoding), 1):
        # In columns, other white space, such as U+3000, can be a token.
        if line.strip(None if one_line else " \t"):
            if one_line:
                yield Record(input_format, source, number, [line])
                continue
            size = size + len(line) if block else len(line)
            block.append(line)
            if size > limits.SEQUENCE_LENGTH:
                cause = f"the sequence is past the limit of {limits.SEQUENCE_LENGTH >> 20} MiB"
                raise line_error(source, number, f"{cause}; a blank line ends a sequence")
            if len(block) > limits.SEQUENCE_ITEMS:
                raise line_error(source, number, f"{too_long()}; a blank line ends a sequence")
        elif block:
            yield Record(input_format, source, number - len(block), block)
            block = []
    if block:
        yield Record(input_format, source, number + 1 - len(block), block)


def _read_lines(path: str, source: str, encoding: str) -> Iterator[str]:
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
                # `cat` leaves a BOM at the start of later lines, where alone it may be a token.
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
