"""A scraped line as a reader sees it, and the way between its offsets and the source's.

Each step finds one kind of markup in what the step before it left. Tags are found by a pattern,
since `html.parser` hides "<see note>" and, in many Pythons, takes quadratic time on open tags.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from ..features.splitting import Span

_Edit = tuple[int, int, str]  # a start, an end, and what is shown in their place

_ENTITY = r"&(?:amp;)*(#\d{1,7};?|#x[\da-f]{1,6};?|\w{2,32};|frac\d\d|nbsp)"  # &amp;frac12; too
# A soft hyphen, and marks with no width. Between digits they part two numbers, so they stay.
_HIDDEN = r"[\u00ad\u200b\u2060\ufeff](?<!\d.(?=\d))|[\u200c\u200d](?<=[a-z].)"

_ATTRIBUTES = r"""[^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*){0,99}|[^<>]*"""  # or with a stray quote
_TAG = (
    r"(?is)<!--.*?(?:-->|\Z)|<[!?][a-z][^<>]*>"
    r"|<(?P<code>script|style)(?:\s[^<>=]*=[^<>]*|\s*)>.*?(?:</(?P=code)\s*>|\Z)"
    rf"|<(?P<end>/?)(?P<name>[a-z][\w-]*(?::\w+)?)(?=[\s/>])(?P<attributes>{_ATTRIBUTES})>"
)
_BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html img input legend li main
    menu nav ol option p pre section select summary table tbody td tfoot th thead tr ul""".split()
)
_TEXT_STYLES = frozenset("b big del em font i ins mark s small strike strong tt u wbr".split())
_OTHER_INLINES = frozenset(
    "a abbr bdi cite code data dfn kbd label nobr q samp span sub sup time var".split()
)
_ELEMENTS = _BLOCKS | _TEXT_STYLES | _OTHER_INLINES
_LONE_ATTRIBUTES = frozenset("checked disabled hidden itemscope nowrap".split())
# Inside "(salt", "1/2" and "0.5", no tag stands for a space.
_LEADS_ON = r"(?<=[(/⁄∕])|(?<=\d[.,])\d|(?<=(?<!\w)[.,])\d"

_HEADING_MARKS = r"\s*(?:#{2,6}(?!#)\s*|#\s+(?![\d¼-¾⅐-⅞]|of\b))(?=\S)"  # not "# 2 potatoes"
# An address has a mark in it and begins with no digit, unlike "[sifted](optional)" or "[1](1/2)".
_ADDRESS = r"""(?!\d)(?=\w*[/.#:?-]|\))(?:[^\s()]|\([^\s()]*\)){0,999}(?:\s+"[^"]*")?"""
_LINK = rf"(?:(!?)\[([^\[\]]*))?\]\({_ADDRESS}\)"  # a token can hold just the end: egg](/eggs)s
_EMPHASIS = (
    r"(?<![\w*)])(\*{1,3}|_{1,3}|~~|`)(?=[\w(\[\"“*])(?!\1)"
    r"((?:(?!\1).){1,999})(?<!\s)\1(?![\w*])"
)

_RAISED = "⁰¹²³⁴-⁹"
_AFTER_WORD = rf"(?:(?<=[^\W\d_{_RAISED}]{{3}})(?<!inch)|(?<=[)*†‡]))"  # but not cm²
_NO_FRACTION = rf"(?![{_RAISED}]|\s?(?:<[^<>]*>){{0,9}}[/⁄∕])"
_RAISED_NOTE = (
    rf"[{_RAISED}]+(?:,[{_RAISED}]+){{0,9}}|[§¶]+"
    r"|<sup\b[^<>]*>(?:<a\b[^<>]*>)?\[?\d\d?(?:,\d\d?){0,9}\]?(?:</a>)?</sup>"
)
_FOOTNOTE = rf"(?i)([†‡]+|\[\^\w+\])|{_AFTER_WORD}(?:</\w+>){{0,9}}({_RAISED_NOTE}){_NO_FRACTION}"

# A line with none of these needs no step.
_SIGN = re.compile(rf"[<&#*_`†‡§¶{_RAISED}\u00ad\u200b-\u200d\u2060\ufeff]|\(\s*\(|\]\(|\[\^|~~")

_KEYCAP = r"[\d#*]\ufe0f?\u20e3"
_EMOJI = (
    r"(?:[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[^\w\s]\ufe0f)"
    r"[\ufe0f\u200d\U000e0020-\U000e007f]*"  # what styles or joins them, or names a flag
)
_INVISIBLE = r"[\u200e\u200f\u202a-\u202e\u2061-\u2069]"
_PLURAL = r"(?<=[a-z])\(e?s\)"  # cup(s)
_IGNORED = re.compile(rf"{_KEYCAP}|{_EMOJI}|{_INVISIBLE}|{_PLURAL}", re.IGNORECASE)


class Shown:
    """`text` has no markup. `is_heading` says whether markup made the whole line a heading."""

    def __init__(self, source: str) -> None:
        self.text = source
        self.is_heading = False
        self._steps: list[_Step] = []
        if _SIGN.search(source):
            self._remove_markup()
        self.text = _cleaned(self.text)

    def to_source(self, spans: list[Span]) -> list[Span]:
        """A span takes in the whole of an entity, but no tag at either of its ends."""
        for step in reversed(self._steps):
            spans = [step.to_source(start, end) for start, end in spans]
        return spans

    def from_source(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Tokens that were cut elsewhere may be all markup. Each gets the nearest character."""
        if not self._steps:
            return spans
        for step in self._steps:
            spans = [(step.from_source(start), step.from_source(end)) for start, end in spans]
        last = len(self.text) - 1
        return [(min(start, last), max(end, min(start, last) + 1)) for start, end in spans]

    def _remove_markup(self) -> None:
        self._apply(_entities(self.text))  # first, so that an escaped tag is a tag
        self._apply(_footnotes(self.text))
        is_element = False
        if "<" in self.text:
            is_element = _is_heading_element(self.text)
            self._apply(_tags(self.text))
        has_marks = self._apply(_heading_marks(self.text))
        self._apply(_links(self.text))
        if self._apply(_emphasis(self.text)):
            self._apply(_emphasis(self.text))  # one kind may lie inside another
        self._apply(_doubled_brackets(self.text))
        self.is_heading = is_element or has_marks
        self.text = self.text or " "  # so that `from_source` has a character to give

    def _apply(self, found: Iterable[_Edit]) -> bool:
        if edits := sorted(found):
            self._steps.append(_Step(self.text, edits))
            self.text = self._steps[-1].text
        return bool(edits)


class _Step:
    """A text after edits, which are in order and do not overlap."""

    def __init__(self, source: str, edits: list[_Edit]) -> None:
        # Where each replacement begins and ends, after an empty one that stands before the line.
        self._starts, self._ends, self._source_ends = [-1], [0], [0]
        pieces: list[str] = []
        for start, end, shown in edits:
            kept = source[self._source_ends[-1] : start]
            pieces += kept, shown
            self._starts.append(self._ends[-1] + len(kept))
            self._ends.append(self._starts[-1] + len(shown))
            self._source_ends.append(end)
        self.text = "".join(pieces) + source[self._source_ends[-1] :]

    def to_source(self, start: int, end: int) -> Span:
        first, last = bisect_right(self._ends, start) - 1, bisect_left(self._starts, end) - 1
        return start + self._shift(first), end + self._shift(last)

    def from_source(self, offset: int) -> int:
        past = bisect_right(self._source_ends, offset) - 1
        shown = offset - self._shift(past)
        # An offset inside markup goes no further than what stands in its place.
        return min(shown, self._ends[past + 1]) if past + 1 < len(self._ends) else shown

    def _shift(self, replacement: int) -> int:
        """By how much the source is ahead, once this replacement is past."""
        return self._source_ends[replacement] - self._ends[replacement]


def _cleaned(text: str) -> str:
    """The text with spaces in place of what is ignored, so that offsets stay the same."""
    if text.isascii() and "s)" not in text.lower():
        return text
    return _IGNORED.sub(lambda match: " " * len(match[0]), text)


def _entities(text: str) -> Iterator[_Edit]:
    for match in re.finditer(f"(?i){_ENTITY}|{_HIDDEN}", text):
        if not match[1]:
            yield *match.span(), ""
        elif len(shown := _character(match[1])) == 1:
            yield *match.span(), "" if re.match(_HIDDEN, shown) else shown


def _character(entity: str) -> str:
    from html import entities, unescape  # slow to import, and seldom needed

    name = entity.removesuffix(";") + ";"
    if name.startswith("#"):
        return unescape(f"&{name}")
    return entities.html5.get(name) or entities.html5.get(name.lower(), "")


def _footnotes(text: str) -> Iterator[_Edit]:
    for match in re.finditer(_FOOTNOTE, text):
        start, end = match.span(1 if match[1] else 2)
        yield start, end, " " if text[end : end + 1].isalnum() else ""


def _is_heading_element(text: str) -> bool:
    """Other tags may lie round it, as in <li><h3>Sauce</h3></li>."""
    parts = re.split(r"(?i)</?h[1-6](?:\s[^<>]*)?>", text)
    has_text = [bool(re.sub("<[^<>]*>", "", part).strip()) for part in parts]
    return has_text == [False, True, False]


def _tags(text: str) -> Iterator[_Edit]:
    """Each run of tags becomes a space, or nothing."""
    matches = list(re.finditer(_TAG, text))
    closed = {match["name"].lower() for match in matches if match["end"]}
    runs: list[list[re.Match[str]]] = []
    for match in matches:
        if _is_tag(match, closed):
            if not runs or runs[-1][-1].end() < match.start():
                runs.append([])
            runs[-1].append(match)
    spans = [(run[0].start(), run[-1].end()) for run in runs]
    bare = _Step(text, [(start, end, "") for start, end in spans])
    for run, (start, end) in zip(runs, spans):
        yield start, end, " " if _parts_words(run, bare.text, bare.from_source(end)) else ""


def _is_tag(match: re.Match[str], closed: set[str]) -> bool:
    """Not so "<see note>", "<a pinch>" and "<optional>", which a person typed."""
    if not match["name"]:
        return True
    name, attributes = match["name"].lower(), match["attributes"]
    if name in closed or "=" in attributes or attributes.endswith("/"):
        return True
    is_element = name in _ELEMENTS or "-" in name or ":" in name
    return is_element and _LONE_ATTRIBUTES.issuperset(attributes.split())


def _parts_words(run: list[re.Match[str]], bare: str, at: int) -> bool:
    """Whether these tags stand for a space, at this offset of the line without tags."""
    before, after = bare[at - 1 : at].strip(), bare[at : at + 1].strip()
    if not (before and after):
        return False
    tags = [tag for tag in run if tag["name"]]
    names = {tag["name"].lower() for tag in tags}
    if names & _BLOCKS:
        return True
    if not after.isalnum() or re.compile(_LEADS_ON).match(bare, at):
        return False
    if before == "." or re.compile(r"(?<=\d)\d{1,3}[/⁄∕]\d").match(bare, at):  # 1<sup>1</sup>/2
        return True
    if names <= _TEXT_STYLES:
        return False
    # A site's style sheet spaces its fields: <span>2</span><span>cups</span>.
    is_between_fields = bool(tags[0]["end"]) and not tags[-1]["end"]
    return is_between_fields or (before + after).isdecimal()


def _heading_marks(text: str) -> Iterator[_Edit]:
    if opening := re.match(_HEADING_MARKS, text):
        yield *opening.span(), ""
        if closing := re.compile(r"\s#+\s*\Z").search(text, opening.end()):
            yield *closing.span(), ""


def _links(text: str) -> Iterator[_Edit]:
    for match in re.finditer(_LINK, text):
        is_image, label = match.groups()
        if is_image or not label:
            yield *match.span(), ""
        else:
            yield from _all_but(match, 2)


def _emphasis(text: str) -> Iterator[_Edit]:
    for match in re.finditer(_EMPHASIS, text):
        yield from _all_but(match, 2)


def _all_but(match: re.Match[str], group: int) -> list[_Edit]:
    return [(match.start(), match.start(group), ""), (match.end(group), match.end(), "")]


def _doubled_brackets(text: str) -> Iterator[_Edit]:
    """A pair that holds nothing but another pair."""
    opened: list[int] = []
    inner = None  # the pair that closed last
    for bracket in re.finditer("[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            start, end = opened.pop(), bracket.start()
            if inner and _next_mark(text, start) == inner[0] and _next_mark(text, inner[1]) == end:
                yield start + 1, inner[0] + 1, ""
                yield inner[1], end, ""
            inner = start, end


def _next_mark(text: str, offset: int) -> int:
    """The first offset after this one that holds no space. There must be one."""
    offset += 1
    while text[offset].isspace():
        offset += 1
    return offset
