import collections
import enum
import random
import re
from collections import UserString
from decimal import Decimal
from fractions import Fraction

import pytest
from fixtures.make import train_crfsuite
from support import DECODERS, peer

import purecrf
from purecrf import InputError, Model, Tagger
from purecrf.features.tokenizers import read_text

NAMES = ["a", "b", "a:b", "a:", "a:b:c", "a:b:c:d", "é", "w=\n", "\t", " x ", "p|q", "a:a", "b:é"]


def one_label_model():
    """Each attribute weighs a power of two, so a score shows exactly what was counted."""
    return Model(["X"], {name: [2.0**-i] for i, name in enumerate(NAMES)}, [[0]])


class Word(str, enum.Enum):
    B = "b"


@DECODERS
@pytest.mark.parametrize(
    ("item", "counts"),
    [
        (["a", "a", b"b", "unknown"], {"a": 2, "b": 1}),
        (frozenset("a"), {"a": 1}),
        (collections.UserDict(a=5), {"a": 1}),
        (collections.OrderedDict(a=5), {"a": 5}),
        ({"a": True, "b": False}, {"a": 1}),
        ({"a": -2, "b": 0.25}, {"a": -2, "b": 0.25}),
        ({"a": Fraction(1, 2), "b": Decimal(3)}, {"a": 0.5, "b": 3}),
        ({"a": "b", b"b": "é".encode()}, {"a:b": 1, "b:é": 1}),
        ({"a": "", "b": 0}, {"a:": 1}),
        ({"b": False, "a": b""}, {"a:": 1}),
        ({"a": Word.B}, {"a:b": 1}),
        ({"a": {"b": {"c": "d"}}, "a:b": {"c": 1.5}}, {"a:b:c:d": 1, "a:b:c": 1.5}),
        ({"a": ["b", "b", "a"], "b": {"é"}}, {"a:b": 2, "a:a": 1, "b:é": 1}),
        ({"a": {}, "b": []}, {}),
        ({1: False, "a": 1}, {"a": 1}),
        ({"a\0junk": "b", "b": "é\0junk"}, {"a": 1, "b:é": 1}),
    ],
)
def test_how_items_are_read(decoder, item, counts):
    model = one_label_model()
    tagger = Tagger(model, decoder=decoder)
    expected = sum(model.weights[name][0] * value for name, value in counts.items())
    assert [tagger.decode([item]).score for _ in range(2)] == [expected] * 2  # cold, then warm
    tagger.tag([{"a": 1, "b": 2}, {"a": "b", "b": "é".encode()}, {"a": ["b"]}, ["a", "b"]])
    assert tagger.decode([item]).score == expected  # with equal, ordinary values in the tables


@DECODERS
@pytest.mark.parametrize("odd", [UserString("b"), 1 + 0j, memoryview(b"b"), bytearray(b"b")])
def test_what_only_resembles_text_or_a_number_is_refused(decoder, odd):
    items = [{"a": odd}, {"a": {"b": odd}}, {"a": [odd]}, [odd]]
    if not isinstance(odd, bytearray):
        items.append({odd: True})
    for item in items:
        with pytest.raises(InputError, match=r"item 1: (feature 'a|an attribute name must be)"):
            Tagger(one_label_model(), decoder=decoder).tag([[], item])


@DECODERS
def test_generators_are_read_once(decoder):
    items = ((name for name in item) for item in [["a"], ["b", "a"]])
    assert Tagger(one_label_model(), decoder=decoder).decode(items).score == 2.5


@DECODERS
@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"a": None}, "feature 'a' has the value None"),
        ({"a": "", "unknown": None, "b": False}, "feature 'unknown' has the value None"),
        ({"a": {"b": None}}, "feature 'a:b' has the value None"),
        ({"a": float("nan")}, "feature 'a' has the value nan"),
        ({"a": float("inf")}, "feature 'a' has the value inf"),
        ({"a": 10**5000}, "feature 'a' has the value"),
        ({"a": ("b",)}, "feature 'a' has the value ('b',)"),
        ({"a": ()}, "feature 'a' has the value ()"),
        ({"a": bytearray(b"b")}, "feature 'a' has the value bytearray"),
        ({"a": 1j}, "feature 'a' has the value 1j"),
        ({1: "a"}, "an attribute name must be a string, not 1"),
        ([("a", 1)], "an attribute name must be a string, not ('a', 1)"),
        ([["a"]], "an attribute name must be a string, not ['a']"),
        (None, "expected a feature dict or a list, not None"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_item_is_located(decoder, item, message):
    tagger = Tagger(one_label_model(), decoder=decoder)
    tagger.tag([{"a": ""}, {"a": True}])
    with pytest.raises(InputError, match=re.escape(f"item 1: {message}")):
        tagger.tag([["a"], item])


@DECODERS
@pytest.mark.parametrize("kind", [list, set, dict, "nested"])
def test_a_generator_that_refills_one_item(decoder, kind):
    def refilling(names):
        item = {} if kind in (dict, "nested") else kind()
        outer = {"a": item} if kind == "nested" else item
        for name in names:
            item.clear()
            (item.extend if kind is list else item.update)({name: 1})
            yield outer

    model = one_label_model()
    tagger = Tagger(model, decoder=decoder, tokenizer="characters", features=refilling)
    expected = sum(model.weights[f"a:{name}" if kind == "nested" else name][0] for name in "ab")
    assert tagger.decode(refilling("ab")).score == expected
    assert tagger.decode(tagger.tokenize("ab")[1]).score == expected


def test_text_is_not_a_sequence_of_items():
    with pytest.raises(InputError, match="call tag_text"):
        Tagger(purecrf.load()).tag("2 eggs")
    with pytest.raises(InputError, match="no tokenizer"):
        Tagger(one_label_model()).tag_text("2 eggs")


def random_item(rng, depth=0):
    def value():
        simple = [True, False, "", "b", "é", b"c", 0, 2, rng.uniform(-2, 2)]
        return (
            random_item(rng, depth + 1) if depth < 3 and rng.random() < 0.2 else rng.choice(simple)
        )

    names = rng.choices(NAMES, k=rng.randint(0, 5))
    return {name: value() for name in names} if rng.random() < 0.7 else names


def test_random_items_against_python_crfsuite(tmp_path):
    pycrfsuite = peer("pycrfsuite")
    rng = random.Random(0)
    data = [[random_item(rng) for _ in range(rng.randint(1, 6))] for _ in range(500)]
    labels = [rng.choices("PQRS", k=len(items)) for items in data]
    train_crfsuite(tmp_path / "model", data[:200], labels, c2=0.1, **{"feature.minfreq": -99})
    theirs = pycrfsuite.Tagger()
    theirs.open(str(tmp_path / "model"))

    def answer(items):
        return [(y, theirs.marginal(y, t)) for t, y in enumerate(theirs.tag(items))]

    for decoder in ("packed", "plain"):
        ours = Tagger(purecrf.load(tmp_path / "model"), decoder=decoder)
        purecrf.compare(ours, answer, data, max_gap=1e-9).check()
        for items in data:
            result = ours.decode(items)
            assert result.labels == theirs.tag(items)
            assert result.probability == pytest.approx(theirs.probability(result.labels), abs=1e-9)


TEMPLATED = Model(
    ["X"],
    {"U:_B-2|a": [1], "U:_B+1": [2], "U:b": [4], "U": [8], "U:_B-8": [16]},
    [[0]],
    templates=["U:%x[-2,1]|%x[,]", "U:%x[1,0]", "U:%x[1,0]", "U:%x[0,0]", "U", "U:%x[-8,1]"],
)


@DECODERS
def test_templates(decoder):
    tagger = Tagger(TEMPLATED, decoder=decoder)
    first, second = 1 + 2 * 4 + 8 + 16, 2 * 2 + 4 + 8
    assert tagger.decode([["a", "-", 7], iter(("b", "-"))]).score == first + second
    assert tagger.tag([]) == []


@DECODERS
@pytest.mark.parametrize("row", [["a"], ["a", 3], ["a", ["b"]], "ab", {"a": 1, "b": 2}])
def test_a_bad_row_is_located(decoder, row):
    message = (
        f"item 1: this model has templates, so an item is a list of 2 column strings, not {row!r}"
    )
    with pytest.raises(InputError, match=re.escape(message)):
        Tagger(TEMPLATED, decoder=decoder).tag([["a", "b"], row])


def test_random_templates_packed_and_plain():
    rng = random.Random(1)
    cells = ["a", "b", "_B-1", "_B+1", "_B-2"]
    for _ in range(100):
        shapes = [[(rng.randint(-3, 3), rng.randint(0, 1)) for _ in range(n)] for n in (1, 2, 3)]
        templates, weights = [], {}
        for i in range(8):
            shape, shift = rng.choice(shapes), rng.randint(-5, 5)
            macros = (f"%x[{row + shift},{column}]" for row, column in shape)
            templates.append(f"U{i % 6}:" + "/".join(macros))
            for _ in range(20):
                name = f"U{i % 6}:" + "/".join(rng.choices(cells, k=len(shape)))
                weights[name] = [rng.randint(-99, 99), rng.randint(-99, 99)]
        model = Model(["X", "Y"], weights, [[1, 0], [0, 1]], templates=templates)
        rows = [rng.choices("ab", k=2) for _ in range(rng.randint(1, 12))]
        packed, plain = (Tagger(model, decoder=d).decode(rows) for d in ("packed", "plain"))
        assert (packed.labels, packed.score) == (plain.labels, plain.score)


@pytest.mark.parametrize("decoder", ["plain", "packed"])
def test_a_cell_that_is_a_string_enum_is_read_as_its_value(decoder):
    (member, *_), zeros = Word, [[0, 0], [0, 0]]
    model = Model(["X", "Y"], {f"U:{member.value}": [0, 1]}, zeros, templates=["U:%x[0,0]"])
    assert Tagger(model, decoder=decoder).tag([[member]]) == ["Y"]


def treebank_tokens(text):
    return [token for (token,) in read_text("treebank", None, text)[1]]


@pytest.mark.parametrize(
    "marked",  # a bar is a cut where the text has no space
    [
        "",
        "Mr. Lee left|. Dr. J. R. Ewing|, Jr.|, stayed|.\r\nHe won|.\n\nthen lost|. so it goes|.",
        "Acme Corp. of St. Paul|, Minn.|, left the U.S. ACME INC.|'S boss is in the U.K.",
        "a Ph.D. at 5 p.m. or 6p.m.|, e.g. on Nov. 29|. Roe v. Wade|, etc.|.",
        "non-U.S. U.S.-based ex-Gov. J.-P. É. E\u0301. Jay-Z|. example.com|. bbc.co.uk|. t.co|.",
        "No. 1 said no|. He is ill|. So am I|. Ask I. M. Pei|, p.\n7|.",
        "I|'m sure he|'d say we|'ll go|; they|'ve not|, you|'re not|, it|'s Jo|'s|.",
        "ca|n't wo|n't DO|N'T should|n't|'ve can|not Gon|na wan|na do n't he 's",
        "O'Connor|'s rock'n'roll|, the dogs|' '80s|, get 'em|, '|so|' '|re-elect|' '|20,000|'",
        "“|I do|n’t|,|” O’Neil|’s son said|. ‘|Go|.|’ \"|Stop|.|\" ``|Why|?|'' (|Yes|.|)",
        "$|1,000.50 US$|5 £|3 #|2 7.5|% .25 1/2 10:30 1|, 2|: a|,|b in 1990|. 3-for-2",
        "AT&T and/or e-mail e\u2011mail so|--|no|—|yes - well|...|U.S|... …|!|?",
        '-5 +3.5 \u22122 -.25 (|-1,000.5|) +0.3|% $|-4 x|=|-1|,|-2 "|-5|" 1e+5 -2e-3 to -7|.',
        '3-5 2|+|2 - 5 so|--|5 --|5 (|a|)|-|5 5|%|-|6|% 5|"|-|6|" -|x +|x +|-|5',
        "C++ g++|, C++11 C/C++ C++-based C++|'s C# F#|. (|C#|) C#.NET AA+ A+|.",
        "a|+|b A|+|B A|+|(|B|) a|+|+|b C|+|+|+ Apt|# 5 a|#|5 #|1 salt|+ oil",
        "(|https://example.com/a?b=1|)|. jo@example.com|.",
        "cafe\u0301|'s hy\xadphen\xa0naïve ❤\ufe0f|!",
    ],
)
def test_treebank_tokens_never_change(marked):
    assert treebank_tokens(marked.replace("|", "")) == marked.replace("|", " ").split()


def test_treebank_loses_nothing_and_ignores_wrapping_and_curls():
    rng = random.Random(0)
    pieces = [*"aIU1.,'-+#$/:( \u0301", "  ", "Mr", "No", "n't", "'s", "cannot", "http://"]
    for _ in range(1000):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        tokens = treebank_tokens(text)
        assert all(tokens)
        assert "".join(tokens) == text.replace(" ", "")
        typed = text.replace(" ", "\r\n").replace("'", "’")
        assert treebank_tokens(typed) == [token.replace("'", "’") for token in tokens]
