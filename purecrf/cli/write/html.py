"""Entities as one self-contained HTML page, written a sequence at a time."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from html import escape
from typing import NamedTuple, Union

from ...compat.layouts import shown_paths
from ...result import Entity, Labelling, Result
from ...tagger import Tagger
from ..read.records import Example, Record
from .summary import Summary
from .writer import BaseWriter, WriteOptions

_DOUBTFUL = 0.8
_LISTED = 20
_LISTED_MISTAKES = 200
_LISTED_CHARACTERS = 60


class _Doubt(NamedTuple):
    """What the list of the least sure says of an entity."""

    probability: float
    label: str
    text: str
    place: str


class _Mistake(NamedTuple):
    """A token whose label is not its reference."""

    text: str
    label: str
    reference: str
    place: str


class _Scored(NamedTuple):
    """How many tokens of a sequence have a reference."""

    tokens: int


# Some HTML. With something to list, it stops inside that one's opening tag, where an id can go.
_Piece = tuple[str, Union[_Doubt, _Mistake, _Scored, None]]


class Writer(BaseWriter):
    def __init__(
        self, tagger: Tagger, options: WriteOptions, summary: Summary | None = None
    ) -> None:
        super().__init__(tagger, options, summary)
        self._colours = {label: _colour_class(i) for i, label in enumerate(tagger.entity_labels)}
        self._doubts = 0
        # A heap whose top is the first to be dropped: the surest, and of equals the latest.
        self._least_sure: list[tuple[float, int, _Doubt]] = []
        self._scored = self._mistakes = 0
        self._first_mistakes: list[_Mistake] = []

    def opening(self) -> str:
        legend = "".join(
            f'<li class="{colour}">{_name(label)}</li>' for label, colour in self._colours.items()
        )
        references = " Under each token is its reference label, with ≠ where the model's differs."
        return (
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>purecrf entities</title>\n<style>{_style_sheet(len(self._colours))}</style>\n"
            "</head>\n<body>\n<header>\n<h1>purecrf entities</h1>\n"
            f'<ul aria-label="Legend">{legend}</ul>\n'
            f"<p>A dashed outline marks a probability under {_DOUBTFUL:.0%}. "
            "Point at a token, or tap it, for its own label and confidence."
            f"{references * self.options.reference}</p>\n</header>\n"
            + ('<main class="files">\n' if self.options.source else "<main>\n")
        )

    def sequence(self, example: Example, result: Result) -> list[_Piece]:
        record, detail = example.record, self.options.detail
        pieces: list[_Piece] = [("", _Scored(sum(map(bool, example.references or ()))))]
        for rank, path in enumerate(shown_paths(result, detail), 1):
            place = escape(self._place(record)) if self.options.source else str(record.line)
            place += f" #{rank}" if detail.nbest else ""
            about = f"{escape(record.place)}; "
            about += f"probability {path.probability:.1%}"
            pieces.append((f'<div><small title="{about}">{place}</small> <p dir="auto">', None))
            # The runners-up are unlikely by nature, and would crowd the list.
            pieces += self._labelling(example, path, is_listed=rank == 1)
            pieces.append(("</p></div>\n", None))
        return pieces

    def text(self, prepared: list[_Piece]) -> str:
        return "".join(html + self._note(noted) if noted else html for html, noted in prepared)

    def ending(self) -> str:
        mistakes = self._list_of_mistakes() if self.options.reference else ""
        return f"</main>\n{mistakes}{self._list_of_doubts()}</body>\n</html>\n"

    def _list_of_mistakes(self) -> str:
        if not self._scored:
            return _listing("Wrong labels", "", "No token has a reference, so none was scored.")
        items = "".join(
            f'<li><a href="#w{number}" dir="auto">{escape(text)}</a> <span><i>{escape(label)}</i> '
            f"≠ {escape(reference)}</span> <span>{escape(place)}</span></li>\n"
            for number, (text, label, reference, place) in enumerate(self._first_mistakes, 1)
        )
        title = f"Wrong labels: {self._mistakes:,}"
        title += f", the first {_LISTED_MISTAKES} listed" * (self._mistakes > _LISTED_MISTAKES)
        key = "<h3>Token, then <i>the model's label</i> ≠ the right label</h3>\n"
        return _listing(title, items, "No label differs from its reference.", key)

    def _list_of_doubts(self) -> str:
        items = "".join(
            f'<li><b>{_percent(doubt.probability)}</b> <a href="#e{-number}" dir="auto">'
            f'{escape(doubt.text)}</a> <small class="{self._colours[doubt.label]}">'
            f"{_name(doubt.label)}</small> <span>{escape(doubt.place)}</span></li>\n"
            for _, number, doubt in sorted(self._least_sure, reverse=True)
        )
        count = f": {_LISTED} of {self._doubts:,} under {_DOUBTFUL:.0%}" * (self._doubts > _LISTED)
        return _listing(f"Least sure{count}", items, f"No entity is under {_DOUBTFUL:.0%}.")

    def _note(self, noted: _Doubt | _Mistake | _Scored) -> str:
        """Counts it, and returns any id. Line numbers repeat across files, so they make no ids."""
        if isinstance(noted, _Scored):
            self._scored += noted.tokens
            return ""
        if isinstance(noted, _Mistake):
            self._mistakes += 1
            if self._mistakes <= _LISTED_MISTAKES:
                self._first_mistakes.append(noted)
            return f' id="w{self._mistakes}"'
        self._doubts += 1
        heapq.heappush(self._least_sure, (-noted.probability, -self._doubts, noted))
        if len(self._least_sure) > _LISTED:
            heapq.heappop(self._least_sure)
        return f' id="e{self._doubts}"'

    def _labelling(self, example: Example, path: Labelling, is_listed: bool) -> Iterator[_Piece]:
        references = example.references if self.options.reference else None
        rows = list(zip(example.tokens(), path.labels, path.confidences))
        gaps = _gaps(example)

        def tokens(start: int, end: int, is_outside: bool) -> Iterator[_Piece]:
            for i in range(start, end):
                text, label, confidence = rows[i]
                reference, mistake = references[i] if references else None, None
                if is_listed and reference and reference != label:
                    mistake = _Mistake(_cut(text), label, reference, self._place(example.record))
                yield gaps[i] * (is_outside or i > start) + "<span", mistake
                yield _rest_of_token(text, label, confidence, reference, is_outside), None

        done = 0
        for entity in path.entities:
            label, start, end, probability, _ = entity
            is_doubtful = probability < _DOUBTFUL
            classes = f"entity {self._colours[label]}{' doubtful' * is_doubtful}"
            yield from tokens(done, start, True)
            yield (
                f'{gaps[start]}<span class="{classes}"',
                self._doubt(example, entity) if is_doubtful and is_listed else None,
            )
            percent = f" <b>{_percent(probability)}</b>" if is_doubtful else ""
            yield f' title="{_name(label)}: {probability:.1%}">', None
            yield from tokens(start, end, False)
            yield f'<small dir="ltr">{escape(label)}{percent}</small></span>', None
            done = end
        yield from tokens(done, len(rows), True)
        yield gaps[-1], None

    def _doubt(self, example: Example, entity: Entity) -> _Doubt:
        text = _cut(example.located(entity.start, entity.end, self.options.trim)[0])
        return _Doubt(entity.probability, entity.label, text, self._place(example.record))

    def _place(self, record: Record) -> str:
        return f"{record.source}, " * self.options.source + f"line {record.line}"


def _listing(title: str, items: str, if_empty: str, key: str = "") -> str:
    body = f"{key}<ol>\n{items}</ol>" if items else f"<p>{if_empty}</p>"
    return f"<nav>\n<h2>{title}</h2>\n{body}\n</nav>\n"


def _cut(text: str) -> str:
    return text if len(text) <= _LISTED_CHARACTERS else f"{text[: _LISTED_CHARACTERS - 1]}…"


def _rest_of_token(
    text: str, label: str, confidence: float, reference: str | None, is_outside: bool
) -> str:
    classes, notes = "token", ""
    if reference:
        classes += " compared"
        style, mark = ("reference", "") if reference == label else ("reference wrong", "≠ ")
        notes += f'<small class="{style}" dir="ltr">{mark}{escape(reference)}</small>'
    if is_outside and confidence < _DOUBTFUL:  # perhaps an entity was missed
        classes += " doubtful"
        notes += f'<small dir="ltr">{escape(label)} <b>{_percent(confidence)}</b></small>'
    title = f"{escape(label)}: {confidence:.1%}"
    return f' class="{classes}" title="{title}">{escape(text)}{notes}</span>'


def _gaps(example: Example) -> list[str]:
    """What lies before each token, and after the last. A tokenizer may skip more than spaces."""
    if example.text is None:
        tokens = example.tokens()
        gap = "" if all(len(token) == 1 for token in tokens) else " "
        return [gap] * (len(tokens) + 1)
    edges = [0, *(edge for span in example.spans for edge in span), len(example.text)]
    return [escape(example.text[start:end]) for start, end in zip(edges[::2], edges[1::2])]


def _name(label: str) -> str:
    return escape(label) or "entity"  # a chunk may have no type, as in word segmentation


def _percent(probability: float) -> str:
    return f"{int(probability * 100)}%"  # rounded down, so that a doubtful one never reads 80%


# The style sheet

# Each was picked to be far from all the others, and from white, as the eye sees it (in OKLab).
# Evenly spaced hues would not be: a third of them look green.
_UNDER_BLACK_TEXT = "8cf fd5 f98 8e9 faf c90 88f 9b9 d6b 0ac 0a5 a88 8ff e63 ecc c9c".split()
_UNDER_WHITE_TEXT = "05c 920 070 94a 760 b36 265 52a 645 028 601 569 040 806 234 406".split()
_COLOURS = [
    *(f"background: #{colour}; color: #000" for colour in _UNDER_BLACK_TEXT),
    *(f"background: #{colour}; color: #fff" for colour in _UNDER_WHITE_TEXT),
]

_LAYOUT = """
body { font: 16px/1.4 system-ui, sans-serif; color: #111; background: #fff; max-width: 70rem;
       margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere;
       display: flex; flex-direction: column }
/* The lists are known last, but shown first. */
header { order: -2 }
nav { order: -1; margin-bottom: 1rem }
h1 { font-size: 1.3rem; margin: 0 }
h2 { font-size: 1.05rem; margin: 0 }
h3 { font: inherit }
header p, nav p, h3, ol { margin: .5rem 0; color: #444 }
ul { display: flex; flex-wrap: wrap; gap: .3rem; margin: .6rem 0; padding: 0; font-size: .8rem }
ol { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
     column-gap: 1.5rem; padding: 0; max-height: 60vh; overflow-y: auto }
ol li { display: flex; flex-wrap: wrap; align-items: baseline; align-content: start;
        column-gap: .4rem; position: relative; padding: .2rem; border-top: 1px solid #eee }
ol li:hover { background: #f3f3f3 }
ol li > :last-child { margin-left: auto }
nav i { color: #a00 }
/* The whole row is the link, since its text may be a single comma. */
ol a { min-width: 1.5rem; min-height: 1.5rem }
ol a::after { content: ""; position: absolute; inset: 0 }
ul li, ol small, .entity { list-style: none; padding: .15rem .45rem; border-radius: .3rem }
ol small { display: inline-block; padding-block: 0; font-size: .75rem }
main > div { display: flex; align-items: baseline; border-top: 1px solid #ddd; padding: .3rem 0 }
main > div > small { flex: none; min-width: 2.5rem; padding-right: .4rem; color: #555 }
main.files > div { display: block }
main p { flex: 1; margin: 0 }
.entity, .doubtful, .compared { display: inline-block; vertical-align: top; text-align: center;
                                box-sizing: border-box; max-width: calc(100% - .4rem) }
.entity, p > .token { margin: .2rem }
[id] { scroll-margin: 30vh }
p > .token { display: inline-block; vertical-align: top; padding: .15rem 0; margin-inline: 0 }
p > .doubtful.token { margin: .2rem; padding: .15rem .45rem; border-radius: .3rem }
main p small { display: block; font-size: .72rem }
.compared { padding-inline: .15rem; max-width: 100% }
.doubtful { outline: 2px dashed #111; outline-offset: 1px }
/* A border takes room of its own, where an outline would lie over the label below. */
:target { border: 4px solid #111 }
.reference { font-style: italic }
/* Its text is the right label, so only its frame is red. */
.wrong { background: #fff; color: #111; font-weight: bold; border: 2px solid #a00;
         padding: 0 .2rem }
/* In the window's corner, where no edge cuts it off, and for touch screens, which show no title. */
.token:hover::after { content: attr(title); position: fixed; left: 0; bottom: 0; z-index: 1;
                      padding: .3rem .8rem; background: #111; color: #fff; pointer-events: none }
@media print {
  body { print-color-adjust: exact; -webkit-print-color-adjust: exact }
  ol { max-height: none; overflow: visible }
  ol li, main > div { break-inside: avoid }
  h2, h3 { break-after: avoid }
}
"""


def _colour_class(index: int) -> str:
    return f"c{index % len(_COLOURS)}"


def _style_sheet(colours: int) -> str:
    rules = (f".{_colour_class(i)} {{ {rule} }}\n" for i, rule in enumerate(_COLOURS[:colours]))
    return _LAYOUT + "".join(rules)
