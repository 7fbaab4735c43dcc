"""The legend of the page in examples/browser agrees with the bundled model."""

import re

import pytest
from support import ROOT

from purecrf.ingredients.record import ingredient_tagger

SCRIPT = (ROOT / "examples/browser/page.js").read_text("utf-8")
EXAMPLES = re.findall(r"^  ([A-Z_]+): .*“(.+)” in “(.+)”", SCRIPT, re.MULTILINE)


def test_every_label_but_punctuation_has_an_example():
    assert {label for label, _, _ in EXAMPLES} == set(ingredient_tagger().labels) - {"PUNC"}


@pytest.mark.parametrize(("label", "words", "line"), EXAMPLES)
def test_an_example_gets_the_label_that_it_claims(label, words, line):
    labels = {token.text: token.label for token in ingredient_tagger().tag_text(line)}
    assert {labels[word] for word in words.split()} == {label}
