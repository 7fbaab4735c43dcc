"""A string where an item belongs."""

import pytest
from support import (
    DECODERS,
    FIXTURES,
    peer,
)

import purecrf
from purecrf import core
from purecrf.compat import pycrfsuite

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


@DECODERS
@pytest.mark.parametrize("items", [["the", "kettle"], [{"word": "the"}, "a"], [b""]])
def test_a_string_is_no_item(items, decoder, tmp_path):
    model = purecrf.load(CHUNKS)
    with pytest.raises(purecrf.InputError, match="expected a feature dict"):
        purecrf.Tagger(model, decoder=decoder).tag(items)
    purecrf.save(model, tmp_path / "m.json")
    with pytest.raises(ValueError, match="expected a feature dict"):
        core.load(tmp_path / "m.json").tag(items)


def test_the_stand_in_reads_a_string_as_the_original_does():
    items = [{"word": "the"}, "kettle", "a"]
    answers = []
    for module in pycrfsuite, peer("pycrfsuite"):
        with module.Tagger().open(str(CHUNKS)) as tagger:
            answers.append((tagger.tag(iter(items)), module.ItemSequence(items).items()))
    assert answers[0] == answers[1]
