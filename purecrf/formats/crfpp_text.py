"""CRF++'s text model, as `crf_learn -t` writes it."""

from __future__ import annotations

import re
from array import array

from ..errors import ModelError, brief
from ..model import Model, checked_labels
from .crfpp import Store, assemble
from .crfpp_trie import decoded

_BLOCKS = ("header", "labels", "templates", "keys", "weights")


def read(data: bytes, encoding: str) -> Model:
    text = decoded(data.removeprefix(b"\xef\xbb\xbf"), encoding).lstrip()
    if text.partition("\n")[0].endswith("\r"):  # otherwise a CR is part of a key or a label
        text = text.replace("\r\n", "\n")
    blocks = re.split(r"\n\n+", text.rstrip(), maxsplit=len(_BLOCKS) - 1)
    if len(blocks) < len(_BLOCKS):
        raise ModelError(f"the CRF++ text model ends before its {_BLOCKS[len(blocks)]}")
    header, labels, templates, keys, weights = blocks
    if "version:" in header and not 100 <= _field(header, "version") < 200:
        raise ModelError(f"unknown CRF++ model version {_field(header, 'version')}")

    store = Store()
    store.labels = checked_labels(labels.split("\n"))
    store.ids = dict(map(_key, keys.split("\n")))
    try:
        store.floats = array("f", map(float, weights.split()))  # float32, as in the binary
    except (ValueError, OverflowError) as error:
        raise ModelError(f"bad weight in the CRF++ text model: {str(error)[:120]}") from None
    expected = _field(header, "maxid")
    if len(store.floats) != expected:
        state = "cut short" if len(store.floats) < expected else "damaged"
        raise ModelError(
            f"the model is {state}: expected {expected} weights, found {len(store.floats)}"
        )
    return assemble(store, templates.split("\n"), _field(header, "xsize"), "CRF++ text")


def _field(header: str, name: str) -> int:
    match = re.search(rf"^{name}:[ \t]*([0-9]{{1,10}})[ \t]*$", header, re.MULTILINE)
    if not match:
        raise ModelError(f'the header of the CRF++ text model lacks "{name}: NUMBER"')
    return int(match[1])


def _key(line: str) -> tuple[str, int]:
    number, _, key = line.partition(" ")
    if "\t" in number:
        number, _, key = line.partition("\t")
    if not (key and number.isdecimal() and len(number) <= 10):
        raise ModelError(f"expected an id and a key in the CRF++ text model, not {brief(line)}")
    return key, int(number)
