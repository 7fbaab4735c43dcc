"""Reference labels for tokens, from spans of characters: [start, end, label].

A token takes the label of the span that covers its first character, and is not scored if there is
none. Where spans are whole entities, a token outside them counts as O.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ...decoding.entities import OUTSIDE, Part, scheme_of
from ...errors import InputError, brief
from ...tagger import Tagger

LabelledSpan = tuple[int, int, str]


def span_labels(
    text: str, tokens: Sequence[tuple[int, int]], spans: list[LabelledSpan], tagger: Tagger | None
) -> list[str | None]:
    """Each token takes the span over its first character. With none, it has no reference."""
    covering = _covering(text, tokens, spans)
    labels = tagger.labels if tagger else ()
    read_as = tagger.read_as if tagger else {}
    scheme = scheme_of(labels, tuple(read_as.items()))
    spellings = dict(zip(scheme.parts, labels))
    outsiders = [y for y in labels if scheme.part(y) is OUTSIDE]
    outside = next((y for y in outsiders if read_as.get(y, y) in ("O", "o")), None)  # not [PAD]
    has_entities = scheme.is_grobid or (outside and any(part.is_chunk for part in spellings))
    # GROBID's <date> is both a label and an entity, so only I-<date> shows that spans are tokens.
    token_labels = set(labels) - set(scheme.kinds() if scheme.is_grobid else ())
    if not has_entities or any(label in token_labels for _, _, label in spans):
        return [span[2] if span else None for span in covering]

    # The spans are whole entities, such as PER, and the model's labels are such as B-PER and O.
    references: list[str | None] = []
    for span, run in groupby(covering):
        count = len(list(run))
        references += _chunk_labels(span[2], count, spellings) if span else [outside] * count
    return references


def _chunk_labels(kind: str, count: int, spellings: dict[Part, str]) -> list[str]:
    """One entity's labels. Each takes the first of its possible roles that the model has."""
    choices = ["SBEI"] if count == 1 else ["BI", *["I"] * (count - 2), "EI"]
    labels = []
    for roles in choices:
        known = (spellings.get(Part(role, kind, True)) for role in roles)
        labels.append(next(filter(None, known), f"{'B' if 'B' in roles else 'I'}-{kind}"))
    return labels


def _covering(
    text: str, tokens: Sequence[tuple[int, int]], spans: object
) -> list[LabelledSpan | None]:
    if not isinstance(spans, list):
        raise InputError(f'"spans" must be a list, not {brief(spans)}')
    for span in spans:
        well_formed = isinstance(span, list) and list(map(type, span)) == [int, int, str]
        if not well_formed or not 0 <= span[0] < span[1] <= len(text):
            raise InputError(f"a span is [start, end, label] within the text, not {brief(span)}")
    by_character: list[LabelledSpan | None] = []
    for span in sorted(spans):
        start, end, _ = span
        if start < len(by_character):
            raise InputError(f"the span {brief(span)} overlaps another")
        by_character += [None] * (start - len(by_character)) + [span] * (end - start)
    return [by_character[start] if start < len(by_character) else None for start, _ in tokens]
