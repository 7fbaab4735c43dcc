import random
import unicodedata

import pytest
from support import FIXTURES, ROOT, json_lines

import purecrf

TAGGER = purecrf.Tagger(purecrf.load())
LINES = (ROOT / "examples/input.txt").read_text("utf-8").splitlines()
LINES += [row["text"] for row in json_lines(FIXTURES / "sample-2.10.0.jsonl.gz")]
LINES += [
    "1/2 cup crème fraîche",
    "2 jalapeños, 1 1/2 in. long",
    "200g Weißwurst",
    "goat's cheese",
    ".5 cup oats",
]


def test_a_line_is_tagged_with_offsets():
    assert TAGGER.tag_text(" 250g/9oz plain flour, sifted") == [
        *[("250", 1, 4, "QTY"), ("g", 4, 5, "UNIT"), ("/", 5, 6, "PUNC"), ("9", 6, 7, "QTY")],
        *[("oz", 7, 9, "UNIT"), ("plain", 10, 15, "B_NAME_TOK"), ("flour", 16, 21, "I_NAME_TOK")],
        *[(",", 21, 22, "PUNC"), ("sifted", 23, 29, "PREP")],
    ]
    assert TAGGER.tag_text(" \t") == []


def test_the_model_is_small_packed_and_ruled():
    assert (ROOT / "purecrf/data/ingredients-en.json.gz").stat().st_size <= 420_000
    assert (len(TAGGER.labels), TAGGER.decoder) == (12, "packed")
    with pytest.raises(purecrf.ConstraintError, match="I_NAME_TOK needs B_NAME_TOK"):
        TAGGER.decode(TAGGER.tokenize("2 egg yolks")[1], {0: "QTY", 1: "UNIT", 2: "I_NAME_TOK"})


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        str.title,
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", "\u202f "),
        lambda text: text.replace(" ", "\t") + "  ",
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("1/2", "1⁄2"),
        lambda text: text.replace("1/2", "½"),
        lambda text: text.replace("'", "’").replace("fl", "ﬂ"),
        *(
            lambda text, bullet=bullet: bullet + text
            for bullet in ("- ", "* ", "•", " ▢\t", "– ", "▪️ ", "◆ ", "→ ")
        ),
    ],
)
def test_other_spellings_give_the_same_labels(respell):
    for line in LINES:
        typed = respell(line)
        tokens = TAGGER.tag_text(typed)
        assert [token.label for token in tokens] == [t.label for t in TAGGER.tag_text(line)]
        assert all(typed[token.start : token.end] == token.text for token in tokens)


def test_tokens_cover_any_text_but_emoji_and_markup():
    rng = random.Random(0)
    alphabet = "ab1 /.-'(),½²é\u0301\u0308¨ß日😀_%\ud800٣İͅ"
    for _ in range(500):
        text = "x " + "".join(rng.choices(alphabet, k=rng.randint(1, 12)))
        joined = "".join(token.text for token in TAGGER.tag_text(text))
        # "2 %" is one token, and the other two can be a footnote's mark or emphasis.
        optional = str.maketrans("", "", " ²_")
        assert joined.translate(optional) == text.translate(optional).replace("😀", "")
