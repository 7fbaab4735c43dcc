"""CRFsuite's binary model, which core reads, and this module writes."""

from __future__ import annotations

import struct
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any

from ..core.crfsuite import read_crfsuite
from ..errors import ModelError, brief, raised_as
from ..model import Model
from ..pickles import Recipe
from ..weights import SparseRows

_HEADER = struct.Struct("<4sI4s9I")
_FEATURE = struct.Struct("<IIId")  # kind, source, label, weight
_HEADER_FIELDS = """magic size type version num_features num_labels num_attrs
    off_features off_labels off_attrs off_labelrefs off_attrrefs""".split()


def read(data: bytes, encoding: str) -> Model:
    file = CrfsuiteFile(data, encoding)
    return Model(file.labels, file, file.transitions, origin={"format": "CRFsuite"})


class CrfsuiteFile(SparseRows):
    """A file's weights. It keeps the bytes, which are the smallest form to pickle or to bundle."""

    def __init__(self, data: bytes, encoding: str) -> None:
        if data[20:24] == bytes(4):  # the header's count of labels
            raise ModelError("the model has no labels: it was trained on nothing")
        with raised_as(ModelError):
            self.labels, rows, self.transitions = read_crfsuite(data, encoding)
        super().__init__(rows, len(self.labels))
        self.header: dict[str, Any] = dict(zip(_HEADER_FIELDS, _HEADER.unpack_from(data)))
        self.data = data[: self.header["size"]]
        self._encoding = encoding

    def recipe(self) -> Recipe:
        return "crfsuite file", self.data, self._encoding


# ---- Writing. CRFsuite finds names by hash tables, and weights by lists, so both are made.

_TABLES = 256  # of hashes, in a chunk of names
_NAMES_START = 24 + 8 * _TABLES
_WORD = 0xFFFFFFFF


def dump(model: Model) -> bytes:
    """The file that CRFsuite itself would write for these real weights."""
    model = model.replace()  # checks whatever was edited since it was made
    unheld = [key for key in ("templates", "rules", "tokenizer", "read_as") if getattr(model, key)]
    if unheld:
        raise ModelError(
            f"a CRFsuite file cannot hold this model's {' or '.join(unheld)}; "
            "end the name in .json.gz" + ", or drop the rules" * (unheld == ["rules"])
        )
    names = list(model.weights)
    features: list[bytes] = []
    lists: tuple[list[range], list[range]] = [], []  # each attribute's features, and each label's
    for kind, rows in enumerate([map(model.weights.__getitem__, names), model.transitions]):
        for source, row in enumerate(rows):
            own = [_FEATURE.pack(kind, source, y, w / model.scale) for y, w in enumerate(row) if w]
            lists[kind].append(range(len(features), len(features) + len(own)))
            features += own

    data, offsets = bytearray(_HEADER.size), []
    encoding = model.origin.get("encoding", "utf-8")
    for chunk in (
        _chunk(b"FEAT", _words(len(features)) + b"".join(features)),
        _names_chunk(model.labels, encoding),
        _names_chunk(names, encoding),
    ):
        offsets.append(len(data))
        data += chunk
    data += bytes(-len(data) % 4)
    for tag, own_lists, spare in (b"LFRF", lists[1], 2), (b"AFRF", lists[0], 0):
        offsets.append(len(data))
        data += _lists_chunk(tag, own_lists, spare, len(data))
    counts = 0, len(model.labels), len(names)  # CRFsuite leaves the first, of features, at 0
    _HEADER.pack_into(data, 0, b"lCRF", len(data), b"FOMC", 100, *counts, *offsets)
    return bytes(data)


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _chunk(tag: bytes, content: bytes) -> bytes:
    return tag + _words(8 + len(content)) + content


def _lists_chunk(tag: bytes, lists: list[range], spare: int, start: int) -> bytes:
    """A count, each list's offset in the file, `spare` offsets of 0, and then the lists."""
    packed = [_words(len(ids), *ids) for ids in lists]
    count = len(lists) + spare
    *offsets, _ = accumulate(map(len, packed), initial=start + 12 + 4 * count)
    return _chunk(tag, _words(count, *offsets, *[0] * spare) + b"".join(packed))


def _names_chunk(names: list[str], encoding: str) -> bytes:
    """A header, the records, the hash tables, and each id's offset. Offsets count from the tag."""
    body, offsets = bytearray(), []
    tables: list[list[tuple[int, int]]] = [[] for _ in range(_TABLES)]
    for number, name in enumerate(names):
        key = _key(name, encoding)
        offsets.append(_NAMES_START + len(body))
        hashed = _lookup3(key)
        tables[hashed % _TABLES].append((hashed, offsets[-1]))
        body += _words(number, len(key)) + key
    places = []
    for entries in tables:
        slots = [(0, 0)] * (2 * len(entries))  # half stay empty, which ends a search
        for hashed, offset in entries:
            slot = (hashed >> 8) % len(slots)
            while slots[slot] != (0, 0):
                slot = (slot + 1) % len(slots)
            slots[slot] = hashed, offset
        places += [_NAMES_START + len(body) if slots else 0, len(slots)]
        body += _words(*chain.from_iterable(slots))
    links = _NAMES_START + len(body) if names else 0
    byte_order_mark = 0x62445371
    header = _words(0, byte_order_mark, len(names), links, *places)
    return _chunk(b"CQDB", header + body + _words(*offsets))


def _key(name: str, encoding: str) -> bytes:
    with suppress(UnicodeError):
        if "\0" not in name:
            return name.encode(encoding, "surrogateescape") + b"\0"
    raise ModelError(f"a CRFsuite file in {encoding} cannot hold the name {brief(name)}")


def _lookup3(key: bytes) -> int:
    """Bob Jenkins's `hashlittle`, with the seed 0. Each step changes one of three words by the
    two after it, counting round."""
    v = [(0xDEADBEEF + len(key)) & _WORD] * 3
    blocks = list(struct.iter_unpack("<3I", key + bytes(-len(key) % 12)))
    for number, block in enumerate(blocks, 1):
        v = [(word + more) & _WORD for word, more in zip(v, block)]
        if number < len(blocks):
            for step, bits in enumerate((4, 6, 8, 16, 19, 4)):
                a, b, c = step % 3, (step + 1) % 3, (step + 2) % 3
                v[a] = ((v[a] - v[c]) ^ _rotated(v[c], bits)) & _WORD
                v[c] = (v[c] + v[b]) & _WORD
    for step, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        b, c = (step + 1) % 3, (step + 2) % 3
        v[c] = ((v[c] ^ v[b]) - _rotated(v[b], bits)) & _WORD
    return v[2]


def _rotated(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _WORD
