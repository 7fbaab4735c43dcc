"""What `Tagger.info()` returns and `Tagger.dump()` prints, taken straight from the model.

The parser is for code that reads saved dumps.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InputError, brief
from ...model import Model
from ...weights import DenseRow

STATE, TRANSITION = 0, 1  # the kinds of feature in a CRFsuite file


class ParsedDump:
    """A model's contents. As in python-crfsuite, ids are strings and weights have six decimals."""

    def __init__(self) -> None:
        self.header: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        self.attributes: dict[str, str] = {}
        self.transitions: dict[tuple[str, str], float] = {}
        self.state_features: dict[tuple[str, str], float] = {}


class CRFsuiteDumpParser:
    """`feed` it each line of a dump, and then read `result`."""

    def __init__(self) -> None:
        self.state: str | None = None  # the section that is open
        self.result = ParsedDump()

    def feed(self, line: str) -> None:
        line = line.lstrip().rstrip("\r\n")  # a name may end in spaces
        if self.state is None and line.endswith(" = {"):
            self.state = line.removesuffix(" = {")
        elif line == "}":
            self.state = None
        elif line:
            try:
                self._read(line)
            except ValueError:
                raise InputError(f"not a line of a CRFsuite dump: {brief(line)}") from None

    def _read(self, line: str) -> None:
        if self.state == "FILEHEADER":
            field, value = line.split(": ", 1)
            self.result.header[field] = value
        elif self.state in ("LABELS", "ATTRIBUTES"):
            number, name = line.split(": ", 1)
            getattr(self.result, self.state.lower())[name] = number
        elif self.state in ("TRANSITIONS", "STATE_FEATURES"):
            pair, weight = line.partition(") ")[2].rsplit(": ", 1)
            source, label = pair.rsplit(" --> ", 1)
            getattr(self.result, self.state.lower())[source, label] = float(weight)
        else:
            raise ValueError


def describe(model: Model) -> ParsedDump:
    def nonzero(rows: Iterable[tuple[str, DenseRow]]) -> Iterator[tuple[str, str, float]]:
        for name, row in rows:
            yield from ((name, y, w / model.scale) for y, w in zip(model.labels, row) if w)

    header: dict[str, Any] = {"num_labels": len(model.labels), "num_attrs": len(model.weights)}
    header = getattr(model.weights, "header", header)  # a CRFsuite file's
    transitions = nonzero(zip(model.labels, model.transitions))
    states = nonzero(model.weights.items())
    info = ParsedDump()
    for field, value in header.items():
        shown = value.decode() if isinstance(value, bytes) else str(value)
        info.header[field] = f"0x{value:X}" if field.startswith("off_") else shown
    info.labels = {label: str(i) for i, label in enumerate(model.labels)}
    info.attributes = {name: str(i) for i, name in enumerate(model.weights)}
    info.transitions = {(source, label): round(w, 6) for source, label, w in transitions}
    info.state_features = {(source, label): round(w, 6) for source, label, w in states}
    return info


def as_text(info: ParsedDump) -> str:
    def weights(kind: int, table: dict[tuple[str, str], float]) -> Iterator[str]:
        return (f"({kind}) {source} --> {label}: {w:f}" for (source, label), w in table.items())

    sections = {
        "FILEHEADER": (f"{field}: {value}" for field, value in info.header.items()),
        "LABELS": (f"{i:>5}: {name}" for name, i in info.labels.items()),
        "ATTRIBUTES": (f"{i:>5}: {name}" for name, i in info.attributes.items()),
        "TRANSITIONS": weights(TRANSITION, info.transitions),
        "STATE_FEATURES": weights(STATE, info.state_features),
    }
    return "".join(
        f"{title} = {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n\n"
        for title, lines in sections.items()
    )
