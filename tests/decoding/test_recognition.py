"""Whether a model knows any attribute of an input."""

import purecrf
from purecrf.decoding.recognition import Recognition

MODEL = purecrf.Model(["A", "B"], {"known": [1, 0]}, [[0, 0], [0, 0]])


def complaint(items):
    recognition = Recognition(MODEL)
    recognition.add(items)
    return recognition.complaint()


def test_one_known_attribute_is_enough_wherever_it_is():
    strangers = [["stranger"]] * 2500
    assert "knows none" in complaint(strangers)
    for at in 0, 999, 1000, 2500:
        assert complaint([*strangers[:at], ["known"], *strangers[at:]]) is None


def test_a_long_sequence_is_not_read_to_its_end():
    unreadable = object()
    assert complaint([["known"]] * 2500 + [unreadable]) is None
