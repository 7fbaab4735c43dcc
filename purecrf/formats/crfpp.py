"""CRF++'s models. The binary one is read in place: keys are looked up in its trie on demand.

Threads may index one memoryview, but must never slice it. Free-threaded CPython counts the slices
without a lock, and releases the view for good when that count goes wrong.
"""

from __future__ import annotations

import re
import struct
import sys
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, takewhile
from math import inf, isfinite
from operator import add
from typing import Any

from .. import limits
from ..core.basics import usable
from ..errors import ModelError, brief
from ..features.columns import AnyTemplate
from ..model import Model
from ..pickles import Recipe
from ..weights import DenseMatrix, LazyWeights, checked_labels

HEADER = "IIdIII"  # version, type, cost factor, weights, columns, trie bytes
TriePlaces = list[tuple[int, int]]  # in the trie: (any index, a node)
Runs = Callable[[int], Sequence[float]]  # from an id to the weights that start there


def read(data: bytes, encoding: str) -> Model:
    file = _BinaryFile(data, encoding)
    file.trie.check_encoding([AnyTemplate(text).literals[0] for text in file.templates])
    return assemble(file, file.templates, file.columns, "CRF++")


class Store:
    """What the binary and text forms share: keys that lead to runs of float32 weights."""

    labels: list[str]
    floats: Sequence[float]  # the binary form has none, and overrides the methods instead
    ids: Mapping[str, int]  # of every key
    trie: Trie | None = None  # the way to one key without listing them all

    def weight_count(self) -> int:
        return len(self.floats)

    def runs(self, size: int) -> Runs:
        """Reads `size` weights at a time. A run that would pass the last weight comes short."""
        return lambda start: self.floats[start : start + size]


def assemble(store: Store, templates: list[str], columns: int, name: str) -> Model:
    count = len(store.labels)
    bigrams = _Weights(store, "B")
    transitions: DenseMatrix = [[0.0] * count for _ in range(count)]
    varying = False
    for text in templates:
        template = AnyTemplate(text)
        if template.is_bigram and template.cells:
            varying = True
        elif template.is_bigram and (matrix := bigrams.get(text)):
            transitions = [list(map(add, *rows)) for rows in zip(transitions, matrix)]
    if not templates:
        raise ModelError("the CRF++ model has no templates")
    return Model(
        store.labels,
        _Weights(store, "U"),
        transitions,
        templates=templates,
        columns=columns,
        bigrams=bigrams if varying else None,
        origin={"format": name, "maxid": store.weight_count()},
    )


class _Weights(LazyWeights[Any]):
    """The rows of the keys that start with U, or the matrices of those that start with B."""

    def __init__(self, store: Store, kind: str) -> None:
        self._store = store
        self._kind = kind
        self._count = self.label_count = len(store.labels)
        self._size = self._count if kind == "U" else self._count**2
        self._run = store.runs(self._size)

    def prefixes(self) -> _TriePrefixes | None:
        trie = self._store.trie
        return _TriePrefixes(trie, self._run, self._size) if trie else None

    def get(self, name: str, default: Any = None) -> Any:
        trie, count = self._store.trie, self._count
        if trie is None or "_ids" in vars(self):  # once the keys are listed, that is quicker
            start = self._ids.get(name)
        elif name[:1] == self._kind and (found := trie.walk([(0, trie.root)], name, to_key=True)):
            start = found[0][1]
        else:
            start = None
        if start is None:
            return default
        run = list(self._run(start))
        total = sum(run)
        if len(run) < self._size or not total < inf:
            raise ModelError(
                f"damaged CRF++ model: the weights of {brief(name)} are missing or not finite"
            )
        if not isfinite(total):  # in float32, a mask such as -1e300 is -inf
            run = list(map(usable, run))
        return run if self._kind == "U" else [run[i : i + count] for i in range(0, len(run), count)]

    def __getitem__(self, name: str) -> Any:
        weights = self.get(name) if isinstance(name, str) else None
        if weights is None:
            raise KeyError(name)
        return weights

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {key: start for key, start in self._store.ids.items() if key[:1] == self._kind}

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def recipe(self) -> Recipe:
        if isinstance(self._store, _BinaryFile):
            return "crfpp file", *self._store.source(), self._kind
        return super().recipe()


def unpickled_weights(data: bytes, encoding: str, kind: str) -> _Weights:
    return _Weights(_BinaryFile(data, encoding), kind)


class _TriePrefixes:
    """Piece-by-piece lookups in the trie. fast/columns.py describes the methods."""

    def __init__(self, trie: Trie, run: Runs, size: int) -> None:
        self._trie = trie
        self._run = run
        self._size = size

    def begin(self, prefixes: Sequence[str]) -> TriePlaces:
        walks = (self.extend([(i, self._trie.root)], text) for i, text in enumerate(prefixes))
        return [place for places in walks for place in places]

    def extend(self, places: TriePlaces, text: str) -> TriePlaces:
        return self._trie.walk(places, text)

    def rows(self, places: TriePlaces, text: str) -> list[tuple[int, Sequence[float]]]:
        rows = []
        for index, start in self._trie.walk(places, text, True):
            row = self._run(start)
            if len(row) < self._size:
                raise ModelError("damaged CRF++ model: a key points past the last weight")
            rows.append((index, row))
        return rows


class _BinaryFile(Store):
    trie: Trie

    def __init__(self, data: bytes, encoding: str) -> None:
        self._data = data
        self._encoding = encoding
        self._order = "<" if data[0] else ">"  # the version is below 256
        self._native = (self._order == "<") == (sys.byteorder == "little")
        self._position = 0
        _, _, _, weights, self.columns, trie_size = self._fields(HEADER)
        if not weights:
            raise ModelError("the CRF++ model has no weights; was it trained on nothing?")
        labels, templates = self._block(), self._block()
        expected = self._position + trie_size + 4 * weights
        if expected != len(data) or trie_size % 8:
            state = "cut short" if expected > len(data) else "damaged"
            raise ModelError(f"the model is {state}: expected {expected} bytes, found {len(data)}")
        self.labels = checked_labels(self._strings(labels))
        self.templates = self._strings(templates)
        self.trie = Trie(self._words(trie_size), encoding)

    def weight_count(self) -> int:
        return (len(self._data) - self._position) // 4  # they are the rest of the file

    def runs(self, size: int) -> Runs:
        data, first, last = self._data, self._position, self.weight_count() - size
        order = "@" if self._native else self._order  # "@" reads floats faster
        unpack = struct.Struct(f"{order}{size}f").unpack_from
        return lambda start: unpack(data, first + 4 * start) if start <= last else ()

    @cached_property
    def ids(self) -> Mapping[str, int]:  # type: ignore[override]
        return dict(self.trie.items())

    def source(self) -> tuple[bytes, str]:
        return self._data, self._encoding

    def _take(self, size: int) -> memoryview:
        start, self._position = self._position, self._position + size
        if self._position > len(self._data):
            raise ModelError(
                f"the model is cut short: expected at least {self._position} bytes, "
                f"found {len(self._data)}"
            )
        return memoryview(self._data)[start : self._position]

    def _fields(self, layout: str) -> tuple[Any, ...]:
        form = struct.Struct(self._order + layout)
        return form.unpack(self._take(form.size))

    def _block(self) -> memoryview:
        return self._take(*self._fields("I"))

    def _strings(self, block: memoryview) -> list[str]:
        return list(filter(None, decoded(bytes(block), self._encoding).split("\0")))

    def _words(self, size: int) -> Callable[[], Sequence[int]]:
        data, start, view = self._data, self._position, self._take(size)
        if self._native:
            return lambda: memoryview(data)[start : start + size].cast("i")
        words = array("i", bytes(view))
        words.byteswap()
        return lambda: words


# ---- The double-array trie in which a CRF++ binary model keeps its keys.
#
# From node n, byte c leads through slot p = n + c + 1, if check[p] == n, to node base[p].
# A key ends at n if check[n] == n and base[n] < 0; its id is -base[n] - 1.

_SMALL = 2**13  # a trie with fewer slots has every key checked on opening
_SAMPLES = 32
_LONGEST_SAMPLE = 256


class Trie:
    """Its lookups start from places: (any index, a node), such as `(0, trie.root)`."""

    def __init__(self, new_view: Callable[[], Sequence[int]], encoding: str) -> None:
        """Each call of `new_view` gives the trie's words, in a form that is safe to slice."""
        words = new_view()
        self._base = words[0::2]
        self._check = words[1::2]
        # Indexed by n + c, to spare an addition. PyPy slices a strided view wrongly, so every
        # slice here is taken from `words` itself.
        self._next_base, self._next_check = words[2::2], words[3::2]
        self._new_view = new_view
        self._encoding = encoding
        self.root = self._base[0] if words else 0
        self._encoding_fits = False

    def walk(self, places: TriePlaces, text: str, to_key: bool = False) -> TriePlaces:
        """Where `text` leads from each place, if anywhere; with `to_key`, the id found there."""
        try:
            key = text.encode(self._encoding)
        except UnicodeError:
            return []
        base, check = self._next_base, self._next_check
        reached = []
        for index, node in places:
            try:
                for byte in key:
                    slot = node + byte
                    if check[slot] != node:
                        break
                    node = base[slot]
                else:
                    if not to_key:
                        reached.append((index, node))
                    elif check[node - 1] == node and (leaf := base[node - 1]) < 0:
                        reached.append((index, ~leaf))
            except IndexError:
                pass
        if not (reached or self._encoding_fits or text.isascii()):
            stem = "".join(takewhile(str.isascii, text))
            for _, node in self.walk(places, stem):
                self._sample(node, stem.encode())
        return reached

    def items(self) -> Iterator[tuple[str, int]]:
        """Every key with its id, in time linear in the size of the trie."""
        base = self._base
        slots: dict[int, list[int]] = {}
        for slot in compress(range(len(base)), self._check):
            slots.setdefault(self._check[slot], []).append(slot)
        pending = [(self.root, b"")]
        seen = set()
        spelled = 0
        while pending:
            node, key = pending.pop()
            spelled += len(key)
            if node in seen or spelled > limits.MODEL_BYTES:
                raise ModelError("damaged CRF++ model: its trie has a cycle or endless keys")
            seen.add(node)
            for slot in reversed(slots.get(node, ())):
                if slot == node and base[slot] < 0:
                    yield decoded(key, self._encoding), -base[slot] - 1
                elif node < slot <= node + 256:
                    pending.append((base[slot], key + bytes([slot - node - 1])))
                else:
                    raise ModelError(f"damaged CRF++ model: slot {slot} of its trie is misplaced")

    def check_encoding(self, prefixes: Sequence[str]) -> None:
        """Refuse keys that do not decode, without reading all those of a large model.

        Each prefix is sampled along its highest bytes, where text beyond ASCII sorts. If none
        turns up, `walk` samples again wherever such text misses, so a wrong encoding is
        caught at the latest where it would first change a score.
        """
        if len(self._base) < _SMALL:
            for _ in self.items():
                pass
            self._encoding_fits = True
            return
        for prefix in prefixes[:: len(prefixes) // _SAMPLES + 1]:
            for _, node in self.walk([(0, self.root)], prefix):
                if not self._sample(node, prefix.encode(self._encoding)).isascii():
                    self._encoding_fits = True

    def _sample(self, node: int, key: bytes) -> str:
        """Decode the last key below the node that `key` leads to."""
        words = self._new_view()  # threads must not slice a view that they share
        for _ in range(_LONGEST_SAMPLE):
            owners = list(words[2 * node + 3 : 2 * node + 514 : 2]) if node > 0 else []
            if node not in owners:
                return decoded(key, self._encoding)
            byte = len(owners) - 1 - owners[::-1].index(node)
            key += bytes([byte])
            node = self._base[node + byte + 1]
        return ""


def decoded(text: bytes, encoding: str) -> str:
    try:
        return text.decode(encoding)
    except UnicodeError:
        raise ModelError(
            f"the model's text {brief(text)} is not {encoding}; give its encoding with "
            "--model-encoding or load(encoding=...), such as euc-jp or latin-1"
        ) from None


# ---- CRF++'s text model, as `crf_learn -t` writes it.

_BLOCKS = ("header", "labels", "templates", "keys", "weights")


def read_text(data: bytes, encoding: str) -> Model:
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
