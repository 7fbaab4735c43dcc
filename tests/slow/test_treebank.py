"""The treebank tokenizer against the Penn Treebank sample, on tokens with a letter or digit.

Whole articles go in as typed. Only the odd-numbered ones were read while it was written.
"""

from difflib import SequenceMatcher

import peers
import pytest

from purecrf.features.splitting import treebank, words


def counted(tokens):
    return [token for token in tokens if any(map(str.isalnum, token))]


def articles(parity):
    folder = peers.nltk_data() / "corpora/treebank"
    for path in sorted(folder.glob("raw/wsj_*")):
        if int(path.name[-4:]) % 2 == parity:
            tagged = (folder / f"tagged/{path.name}.pos").read_text("latin-1").split()
            tokens = [pair.rpartition("/")[0].replace("\\/", "/") for pair in tagged]
            yield path.read_text("latin-1").replace(".START", ""), counted(tokens)


def f1(tokenizer, parity):
    """Tokens are aligned in order, not by offset, as the annotators changed some of the text."""
    right = found = expected = 0
    for text, reference in articles(parity):
        tokens = counted(text[start:end] for start, end in tokenizer(text))
        blocks = SequenceMatcher(None, tokens, reference, autojunk=False).get_matching_blocks()
        right += sum(block.size for block in blocks)
        found += len(tokens)
        expected += len(reference)
    assert expected > 30_000
    return 2 * right / (found + expected)


@pytest.mark.parametrize("parity", [1, 0], ids=["odd", "even"])
def test_f1_on_the_treebank_sample(parity):
    ours, plain = f1(treebank, parity), f1(words, parity)
    print(f"F1: treebank {ours:.2%}, words {plain:.2%}")
    assert ours >= 0.99 > plain
