"""Writing CRF++'s binary model. crfpp.py reads it, and describes its trie.

The model needs CRF++ templates, and cannot store rules, a tokenizer or readings.

- The file is in the encoding that the model was opened with. To turn JSON back into an EUC-JP
  model, open it with that encoding.
- It holds real weights as float32, zeros included. Quantizing or pruning shrinks it only where an
  attribute loses all its weights.
- Transitions are stored under a `B` template without macros. `B` is added if the model needs one.
"""

from __future__ import annotations

import struct
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

from ..errors import ModelError, brief
from ..features.columns import AnyTemplate, is_wapiti
from ..model import Model
from .crfpp import HEADER

_VERSION = 100
_USE_JSON = "end the name in .json.gz"


def dump(model: Model) -> bytes:
    """The file that crf_test reads, in the encoding that the model was opened with.

    It holds the real weights, rounded to float32. Equal models give equal bytes.
    """
    model = model.replace()  # checks whatever was edited since it was made
    _check_fields(model)
    model.check_size()
    encoding = model.origin.get("encoding", "utf-8")
    templates, pair_weights = _with_transitions(model)

    runs: dict[bytes, bytes] = {}
    for name, weights in chain(_named("U", model.weights), _named("B", pair_weights)):
        key = _encoded(name, encoding)
        if key in runs:
            raise ModelError(f"in {encoding}, {brief(name)} is spelt as another name; {_USE_JSON}")
        runs[key] = _floats(name, [weight / model.scale for weight in weights])
    ids, floats = {}, bytearray()
    for key in sorted(runs):
        ids[key] = len(floats) // 4
        floats += runs.pop(key)
    trie = double_array(ids)

    templates.sort(key=lambda text: text.startswith("B"))  # CRF++ lists U before B
    template_block = _strings(map(_standard_spelling, templates), encoding)
    label_block = _strings(model.labels, encoding)
    template_block += bytes(-len(label_block + template_block) % 4)  # aligns the trie
    header = struct.pack(f"<{HEADER}", _VERSION, 0, 1.0, len(floats) // 4, model.columns, len(trie))
    return b"".join([header, _counted(label_block), _counted(template_block), trie, floats])


def _check_fields(model: Model) -> None:
    if not model.templates:
        raise ModelError(
            "a CRF++ file needs templates, and this model has none; "
            "end the name in .crfsuite or .json.gz"
        )
    if any(map(is_wapiti, model.templates)):
        raise ModelError(f"a CRF++ file cannot hold Wapiti's templates; {_USE_JSON}")
    if unheld := [key for key in ("rules", "tokenizer", "read_as") if getattr(model, key)]:
        raise ModelError(
            f"a CRF++ file cannot hold this model's {' or '.join(unheld)}; "
            f"{_USE_JSON}, or drop the {' and '.join(unheld)}"
        )


def _with_transitions(model: Model) -> tuple[list[str], dict[str, list[float]]]:
    """The templates and the flattened B matrices, with `model.transitions` put among them.

    CRF++'s transitions are the sum of the matrices of the B templates that have no macro, each as
    often as it is listed. One of those, the carrier, takes whatever the others leave. It must not
    be a name that a macro could spell too. A bare B never is, so that is added if need be.
    """
    templates = list(model.templates)
    matrices = {name: list(chain(*matrix)) for name, matrix in model.bigrams.items()}
    parsed = [template for template in map(AnyTemplate, templates) if template.is_bigram]
    constants = [template.pattern for template in parsed if not template.cells]
    stems = tuple(template.literals[0] for template in parsed if template.cells)
    # A cell has at least one character, so a macro's names are longer than its stem.
    carrier = next((name for name in constants if not name[:-1].startswith(stems)), "B")

    rest = list(chain(*model.transitions))
    for name in constants:
        if name != carrier and name in matrices:
            rest = [total - weight for total, weight in zip(rest, matrices[name])]
    is_empty = not (model.weights or matrices)  # a file must have some weight
    if carrier not in templates and (any(rest) or is_empty):
        templates.append(carrier)
    if carrier in templates:
        count = templates.count(carrier)
        matrices[carrier] = [weight / count for weight in rest]
    return templates, matrices


def _standard_spelling(text: str) -> str:
    """purecrf also reads `%x[+1,0]` and an unclosed `%x[1,0`, which crf_test gets wrong."""
    template = AnyTemplate(text)
    return template.pattern % tuple(f"%x[{row},{column}]" for row, column in template.cells)


def _named(kind: str, table: Mapping[str, list[float]]) -> Iterator[tuple[str, list[float]]]:
    """The table's items. In the file, only a key's first letter says which table it is from."""
    for name, weights in table.items():
        if not name.startswith(kind):
            raise ModelError(
                f"a CRF++ file cannot hold the attribute {brief(name)}, which no {kind} template "
                f"can make; remove it, or {_USE_JSON}"
            )
        yield name, weights


def _floats(name: str, weights: list[float]) -> bytes:
    try:
        return struct.pack(f"<{len(weights)}f", *(weight or 0.0 for weight in weights))  # no -0.0
    except OverflowError:
        raise ModelError(
            f"a CRF++ file holds float32, which cannot reach the weight {max(weights, key=abs):g} "
            f"of {brief(name)}; make it smaller, or {_USE_JSON}"
        ) from None


def _encoded(name: str, encoding: str) -> bytes:
    with suppress(UnicodeError):
        if name and "\0" not in name:
            return name.encode(encoding)
    raise ModelError(f"a CRF++ file in {encoding} cannot hold the name {brief(name)}; {_USE_JSON}")


def _strings(names: Iterable[str], encoding: str) -> bytes:
    return b"".join(_encoded(name, encoding) + b"\0" for name in names)


def _counted(block: bytes) -> bytes:
    return struct.pack("<I", len(block)) + block


# ---- The double array. A node's branches have codes: 0 ends a key, and byte c is c + 1.
# The branch with code k of node n lies in slot n + k.

_CODES = 257
_WINDOW = 512  # gaps further than this behind the last node are given up, so that time is linear


def double_array(ids: Mapping[bytes, int]) -> bytes:
    """The trie that leads from each key to its id, as little-endian (base, check) pairs."""
    keys = sorted(ids)
    slots = _Slots()
    # keys[first:end] are those that share `depth` bytes, which lead through the slot `parent`.
    pending = [(0, 0, 0, len(keys))]
    while pending:
        parent, depth, first, end = pending.pop()
        branches = list(_branches(keys, depth, first, end))
        node = slots.add_node(parent, [code for code, _, _ in branches])
        for code, first, end in reversed(branches):
            if code:
                pending.append((node + code, depth + 1, first, end))
            else:
                slots.set_base(node, -ids[keys[first]] - 1)
    return slots.packed()


def _branches(
    keys: list[bytes], depth: int, first: int, end: int
) -> Iterator[tuple[int, int, int]]:
    """Cuts keys[first:end], which share `depth` bytes, by what follows: (code, first, end)."""
    if len(keys[first]) == depth:
        yield 0, first, first + 1
        first += 1
    while first < end:
        byte = keys[first][depth]
        stop = end
        if keys[end - 1][depth] != byte:
            stop = bisect_left(keys, keys[first][:depth] + bytes([byte + 1]), first, end)
        yield byte + 1, first, stop
        first = stop


class _Slots:
    """The array while it is filled. No two nodes share a number, and no two branches a slot."""

    def __init__(self) -> None:
        self._words = array("i")
        self._is_taken = bytearray()
        self._is_node = bytearray()
        self._last_node = 0

    def add_node(self, parent: int, codes: list[int]) -> int:
        """Give a node the first number at which all its branches fit, and link `parent` to it."""
        # The last node's slots end before last + _CODES, so this one's end before twice that.
        if len(self._is_taken) <= self._last_node + 2 * _CODES:
            more = 4 * _CODES
            self._words.extend([0, 0] * more)
            self._is_taken += bytes(more)
            self._is_node += bytes(more)
        is_taken, lowest = self._is_taken, codes[0]
        node = max(self._last_node - _WINDOW, 0)
        while True:
            node = is_taken.index(0, node + 1 + lowest) - lowest
            if not (self._is_node[node] or any(is_taken[node + code] for code in codes)):
                break
        self._is_node[node] = 1
        self._last_node = max(self._last_node, node)
        for code in codes:
            is_taken[node + code] = 1
            self._words[2 * (node + code) + 1] = node
        self.set_base(parent, node)
        return node

    def set_base(self, slot: int, value: int) -> None:
        self._words[2 * slot] = value

    def packed(self) -> bytes:
        """CRF++ checks no bounds, so the array has a slot for every code of every node."""
        words = self._words[: 2 * (self._last_node + _CODES)]
        if sys.byteorder == "big":
            words.byteswap()
        return words.tobytes()
