"""The fast decoder's several ways to score an item all agree with the plain decoder."""

import collections
import struct

import pytest
from pytest import approx
from support import DECODERS, FIXTURES

import purecrf
from purecrf import InputError, Tagger

DATA = (FIXTURES / "chunks.crfsuite").read_bytes()


def both(data=DATA):
    return [Tagger(purecrf.load(data), decoder=decoder) for decoder in ("packed", "plain")]


@pytest.mark.parametrize("keys", [0, 600])
def test_items_score_alike_after_any_number_of_keys(keys):
    packed, plain = both()
    many = {f"k{i}": True for i in range(keys)}
    packed.tag([{**many, "word": many}])
    items = [
        {"word": "the", "word:a": True, "word:kettle": False, "other": "x"},
        {"word": "the\0x", "word:kettle\0": True, b"word": b"a", b"word:the": True},
        {"word": {"the": True, "a": 2, "kettle": 0.5}, "word:the": 3, "word:a": 1.0},
        {"word:the": 0.25, "word:kettle": -1.5},
        {"word": ["the", "a"], "word:kettle": 0},
    ]
    for item in items * 2:
        assert packed.decode([item]).log_z == approx(plain.decode([item]).log_z, abs=1e-9)
    for item in {1: "a"}, {1: True}, {"word": None}:
        with pytest.raises(InputError):
            packed.tag([item])


@pytest.mark.parametrize(("field", "value"), [(0, 1), (2, 0), (3, 1e30), (3, 2.0**28)])
def test_odd_features_in_a_file_are_read_alike(field, value):
    def outcome(tagger):
        return tagger.decode([[name] for name in tagger.model.weights]).log_z

    for offset in range(60, 60 + 20 * 8, 20):
        data, record = bytearray(DATA), list(struct.unpack_from("<IIId", DATA, offset))
        record[field] = value
        struct.pack_into("<IIId", data, offset, *record)
        packed, plain = both(data)
        assert outcome(packed) == approx(outcome(plain))


@pytest.mark.parametrize("names", ["ab", "abc"])
def test_values_closer_than_a_packed_unit_still_decide(names):
    weights = {"a": [1, 0], "b": [0, 1], "c": [2, 2]}
    tagger = Tagger(purecrf.Model(["A", "B"], weights, [[0, 0], [0, 0]]), decoder="packed")
    assert tagger.tag([{**dict.fromkeys(names, 0.5), "b": 0.5 + 1e-13}]) == ["B"]


@DECODERS
@pytest.mark.parametrize("kind", [list, tuple, frozenset, collections.deque])
def test_any_collection_may_hold_names_but_only_real_strings(kind, decoder):
    model = purecrf.Model(["X", "Y"], {"y": [0, 1]}, [[0, 0], [0, 0]])
    tagger = purecrf.Tagger(model, decoder=decoder)
    with pytest.raises(InputError, match="item 0: an attribute name must be a string"):
        tagger.tag([kind([collections.UserString("y")])])
    assert tagger.tag([kind(["y"])]) == ["Y"]
