"""What a marked-up line shows, and the way back to its source."""

import random
import re

import pytest

from purecrf.ingredients import parse
from purecrf.ingredients.markup import Shown
from purecrf.ingredients.tokenizer import rows, tokenize

SHOWN = {
    "<b>T</b>wo eggs": "Two eggs",
    "<b>T</b><i>wo</i> eggs": "Two eggs",
    "<b>1</b>2 eggs": "12 eggs",
    '2 <a href="x" title="a > b">egg</a>s': "2 eggs",
    "<center>1 <abbr>tsp</abbr> salt": "1 tsp salt",
    "1 <x-unit big>cup</x-unit> <blink>rice</blink><o:p>": "1 cup rice",
    "<input checked>salt<BR>pepper<div>(fine)</div>": "salt pepper (fine)",
    "salt<script>a = '<b>' < 2</script><style a=b>p {}</style><!-- <b> -->": "salt",
    "1 <sup>1</sup>&#x2044;<sub>2</sub> cups milk": "1 1⁄2 cups milk",
    "1<sup>1</sup>/<sub>2</sub> cups milk": "1 1/2 cups milk",
    "<span>2</span><span>cups</span><span>flour</span>": "2 cups flour",
    "<span>1</span><span>1/2</span> <span>tsp.</span>salt": "1 1/2 tsp. salt",
    "<span>0</span><span>.</span><span>5</span> cup": "0.5 cup",
    "&lt;b&gt;&amp;frac12;&lt;/b&gt; cup": "½ cup",
    "1 cup [pizza sauce](https://example.com/sauce)": "1 cup pizza sauce",
    '2 [egg](/wiki/Egg_(food) "Eggs")s![photo](a.png)': "2 eggs",
    "**2 cups** _plain_ *flour*, ***sifted***": "2 cups plain flour, sifted",
    "**2 *big* eggs** and **_salt_**": "2 big eggs and salt",
    "## Lamb Marinade ##": "Lamb Marinade",
    "mint leaves ((about 2 cups packed))": "mint leaves (about 2 cups packed)",
    "pasta ((10 oz (dry)) ), (((hot)))": "pasta (10 oz (dry)), (hot)",
    "1 tsp sumac†, salt‡ or za'atar²": "1 tsp sumac, salt or za'atar",
    "<b>sumac</b><sup>1</sup> or salt[^2]": "sumac or salt",
}
PLAIN = [
    "salt <see note>",
    "salt <a pinch> <optional> <style of your choice>",
    "< 2 cups or > 1 cup",
    "flour*, sugar* and salt**",
    "*see note",
    "2 * 3 * 4 snake_case_name",
    "flour [sifted](optional)",
    "#10 can tomatoes",
    "# 2 potatoes",
    "(a (b)) ((a) b) ((a) (b))",
    "5 cm² ginger, about¹/₂ cup",
]


def rows_of(line):
    return rows(line, tokenize(line))


@pytest.mark.parametrize(("source", "text"), SHOWN.items())
def test_a_line_reads_as_what_it_shows(source, text):
    assert Shown(source).text == text
    assert rows_of(source) == rows_of(text)
    assert parse(source).amounts == parse(text).amounts


@pytest.mark.parametrize("line", PLAIN)
def test_what_only_looks_like_markup_stays(line):
    assert (Shown(line).text, Shown(line).is_heading) == (line, False)


@pytest.mark.parametrize(("source", "text"), SHOWN.items())
def test_printed_tokens_read_back(source, text):
    def printed(line):
        return " ".join(line[start:end] for start, end in tokenize(line))

    assert rows_of(printed(source)) == rows_of(printed(text))


def test_headings():
    for line in "# Sauce", " ### 2 Sauces", "<H2 id=a><b>Sauce</b></H2>", "<li><h6>Dip</h6></li>":
        assert Shown(line).is_heading, line
    for line in "Sauce", "##", "<h2></h2>", "<h2>Dip</h2> 2 eggs", "<h2>2</h2><h2>eggs</h2>":
        assert not Shown(line).is_heading, line


def test_offsets_go_to_the_source_and_back():
    rng = random.Random(0)
    pieces = (
        "<b> </b> <br> <sup> </sup> &amp; &lt; > ( ) (( )) [ ](/a) * ** _ ## † ² 1 / egg".split()
    )
    for _ in range(3000):
        source = "".join(rng.choices([*pieces, " ", " "], k=rng.randint(1, 12)))
        shown = Shown(source)
        spans = [(i, i + 1) for i, mark in enumerate(shown.text) if mark != " "]
        found = shown.to_source(spans)
        assert shown.from_source(found) == spans, source
        for (at, _), (start, end) in zip(spans, found):
            assert source[start:end] in (shown.text[at], "&amp;", "&lt;"), source


@pytest.mark.parametrize("line", ["( ( a ) )", "sumac †", "†", "## Sauce"])
def test_tokens_that_were_cut_elsewhere_each_get_a_row(line):
    spans = [match.span() for match in re.finditer(r"\S+", line)]
    assert len(rows(line, spans)) == len(spans)
