"""Correcting the labels of a list of foods, which the model tends to cut short."""

from __future__ import annotations

from ..features.ingredients_2_words import ADJECTIVES
from .units import is_plural
from .words import ANDS, NAME_LABELS, Line

# These stand in for the whole of what follows: "butter, olive or corn oil" has no butter oil.
_WHOLE_FOODS = frozenset(
    """beer broth butter dashi flour ghee honey juice ketchup lard margarine mayonnaise oil salt
    shortening stock sugar vinegar water wine yoghurt yogurt""".split()
)
_PLAIN_KINDS = frozenset(("noun", "adjective", "participle", "portion"))


def repair_each(line: Line, i: int) -> None:
    """One amount for several foods: "1 tsp each salt, pepper, cumin". But "2 each" only counts."""
    before = line.label(i - 1 - (line.word(i - 1) == "."))
    if before not in ("QTY", "UNIT"):
        return
    line.labels[i] = "COMMENT"
    start = i + 1
    while line.word(start) in (".", ":", "of"):
        start += 1
    if line.label(start) not in (*NAME_LABELS, "PREP"):  # 2 steaks (8 oz each)
        return
    if before == "UNIT" or _is_list(line, start):
        line.has_each = True
        _name_items(line, start)
    elif line.words[start] in ADJECTIVES and line.word(start + 1) == ",":
        rest = start + 2  # of "bone-in, skin-on thighs"
        if line.label(rest) == "COMMENT":
            _name_food(line, rest, _phrase_end(line, rest), "I_NAME_TOK")


def _is_list(line: Line, start: int) -> bool:
    """Unlike "onion, small dice" or "boneless, skinless chicken"."""
    names = [i for i in range(start, len(line.words)) if line.labels[i] in NAME_LABELS]
    return any(
        line.words[i] in ANDS or (line.words[i] == "," and line.words[i - 1] not in ADJECTIVES)
        for i in range(start, max(names, default=start))
    )


def _name_items(line: Line, start: int) -> None:
    """Each phrase is a food, up to the one after "and" or the first that cannot be one."""
    is_last = False
    while True:
        end = _phrase_end(line, start)
        if start < end and set(line.labels[start:end]).isdisjoint(NAME_LABELS):
            if not _name_food(line, start, end, "B_NAME_TOK"):
                return
            if is_last:
                line.labels[start - 1] = "NAME_SEP"
        if is_last or line.word(end) not in (",", *ANDS):
            return
        start, is_last = end + 1, line.words[end] in ANDS


def _phrase_end(line: Line, i: int) -> int:
    while line.word(i) not in ("", ",", ".", ";", "-", "(", "or", *ANDS):
        i += 1
    return i


def _name_food(line: Line, start: int, end: int, first_label: str) -> bool:
    """Labels the phrase as a name if it reads like one: "smoked paprika", but not "to taste"."""
    has_noun = line.kind(end - 1) in ("noun", "portion") or line.word(end - 1).endswith("ing")
    is_plain = _PLAIN_KINDS.issuperset(line.kinds[start:end])
    is_food = has_noun and is_plain and line.word(end - 1) not in ("temp", "temperature")
    if is_food:
        line.labels[start:end] = [first_label, *["I_NAME_TOK"] * (end - start - 1)]
    return is_food


def repair_variants(line: Line, i: int) -> None:
    """At the "or" of "beef, chicken or fish stock", where the model takes beef for a whole name."""
    end = i
    while line.label(end - 1) == "NAME_VAR" or line.word(end - 1) == ",":
        end -= 1
    if line.words[end] != "," or "NAME_VAR" not in line.labels[end:i]:
        return
    start = end
    while line.label(start - 1) in ("B_NAME_TOK", "I_NAME_TOK"):
        start -= 1
    last = line.word(end - 1)
    has_noun = not set(line.words[start:end]).isdisjoint(line.words[i:])  # milk, oat or soy milk
    is_whole = has_noun or end - start > 2 or last in _WHOLE_FOODS or is_plural(last)
    if not is_whole and set(line.labels[:start]).isdisjoint(NAME_LABELS):
        line.labels[start:end] = ["NAME_VAR"] * (end - start)
