"""Where each of ingredient-parser's tokens lies in the text that it came from.

That library rewrites a line before it cuts it: `1½ cups` becomes the tokens `1#1$2` and `cup`. So
text and tokens are brought to one spelling, and then compared character by character.
"""

import unicodedata
from difflib import SequenceMatcher
from itertools import pairwise

TEXT_MARKS = str.maketrans("⁄–—", "/--")
TOKEN_MARKS = str.maketrans("$", "/", "#")


def plain_character(character):
    if unicodedata.category(character) == "No":  # such as ½
        character = unicodedata.normalize("NFKC", character)
    return character.translate(TEXT_MARKS).strip()


def spelt_out(pieces):
    """The pieces' characters in lower case, and for each the index of its piece."""
    characters = [character.lower() for piece in pieces for character in piece]
    return characters, [i for i, piece in enumerate(pieces) for _ in piece]


def token_at_each_offset(text, tokens):
    """{offset in the text: index of its token}, or None if that is in doubt."""
    written, offsets = spelt_out([plain_character(character) for character in text])
    rewritten, indexes = spelt_out([token.translate(TOKEN_MARKS) for token in tokens])
    matcher = SequenceMatcher(None, written, rewritten, autojunk=False)
    token_at = {}
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        here, owners = offsets[start:end], indexes[new_start:new_end]
        if change == "equal":
            token_at.update(zip(here, owners))
        elif change == "replace":
            if len(set(owners)) > 1:
                return None
            token_at.update(dict.fromkeys(here, owners[0]))
        elif change == "delete":
            # A lost ending, as the s of cups, stays with its word. Otherwise only marks may go.
            for offset in here:
                if offset - 1 in token_at and is_inside_word(text, offset):
                    token_at[offset] = token_at[offset - 1]
                elif text[offset].isalnum():
                    return None
    return token_at


def is_inside_word(text, offset):
    return offset > 0 and text[offset - 1 : offset + 1].isalpha()


def token_spans(text, tokens):
    """(start, end) of each token, or None unless all are found, in order, with no word cut."""
    token_at = token_at_each_offset(text, tokens)
    if token_at is None:
        return None
    spans = []
    for index in range(len(tokens)):
        offsets = [offset for offset, owner in token_at.items() if owner == index]
        if not offsets:
            return None
        spans.append((min(offsets), max(offsets) + 1))
    for (_, end), (start, _) in pairwise(spans):
        if end > start:
            return None
    for start, _ in spans:
        is_by_times_sign = "x" in text[start - 1 : start + 1]  # as in 2cmx3cm
        if is_inside_word(text, start) and not is_by_times_sign:
            return None
    return spans
