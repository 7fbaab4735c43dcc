"""A scraped line as a browser shows it, and the way between its offsets and the source's."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ..features.splitting import Span

_BARE_TAGS = (
    "a|b|br|del|div|em|font|h[1-6]|i|ins|label|li|mark|ol|p|s|small|span|strong|sub|sup|td|u|ul"
)
# A tag closes, has an attribute or is a common one, so that "<see note>" stays text.
_TAG = (
    rf"(?:<|&lt;)(?:/\w+|\w+\s[^<>=]{{0,99}}=[^<>]{{0,999}}?|(?:{_BARE_TAGS})\s?/?|!--[^<>]{{0,999}}?--)"
    r"(?:>|&gt;)"
)
_ENTITY = r"&(?:amp;)*(#\d{1,7};?|#x[\da-f]{1,6};?|\w{2,32};|frac\d\d|nbsp)"  # &amp;frac12; too
# A soft hyphen, and marks with no width. Between digits they part two numbers, so they stay.
_HIDDEN = r"[\u00ad\u200b\u2060\ufeff](?<!\d.(?=\d))|[\u200c\u200d](?<=[a-z].)"
_MARKUP = f"(?i)((?:{_TAG}){{1,99}})|{_ENTITY}|{_HIDDEN}"
_LEADS_ON = ("(", "/", "⁄", "&frasl;", "&#8260;")
_DECIMAL_MARKS = (">.", ">,", *(digit + mark for digit in "0123456789" for mark in ".,"))
_SIGN = re.compile(f"[<&]|{_HIDDEN}")

_KEYCAP = r"[\d#*]\ufe0f?\u20e3"
_EMOJI = (
    r"(?:[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[^\w\s]\ufe0f)"
    r"[\ufe0f\u200d\U000e0020-\U000e007f]*"  # what styles or joins them, or names a flag
)
_INVISIBLE = r"[\u200e\u200f\u202a-\u202e\u2061-\u2069]"
_PLURAL = r"(?<=[a-z])\(e?s\)"  # cup(s)
_IGNORED = re.compile(rf"{_KEYCAP}|{_EMOJI}|{_INVISIBLE}|{_PLURAL}", re.IGNORECASE)


class Shown:
    """`text` has no tags, entities or hidden marks. Each became one character, or none."""

    def __init__(self, source: str) -> None:
        self.text = _cleaned(source)
        # Where each replacement begins and ends, after an empty one that stands before the line.
        self._starts, self._ends, self._source_ends = [-1], [0], [0]
        if not _SIGN.search(source):
            return
        pieces: list[str] = []
        for match in re.finditer(_MARKUP, source):
            if (shown := _shown(match)) is not None:
                kept = source[self._source_ends[-1] : match.start()]
                pieces += kept, shown
                self._starts.append(self._ends[-1] + len(kept))
                self._ends.append(self._starts[-1] + len(shown))
                self._source_ends.append(match.end())
        self.text = _cleaned("".join(pieces) + source[self._source_ends[-1] :])

    def to_source(self, spans: list[Span]) -> list[Span]:
        """A span takes in the whole of an entity, but no tag at either of its ends."""
        if len(self._ends) == 1:
            return spans
        found = []
        for start, end in spans:
            first, last = bisect_right(self._ends, start) - 1, bisect_left(self._starts, end) - 1
            found.append((start + self._shift(first), end + self._shift(last)))
        return found

    def from_source(self, spans: Sequence[Span]) -> Sequence[Span]:
        if len(self._ends) == 1:
            return spans
        return [(self._from_source(start), self._from_source(end)) for start, end in spans]

    def _from_source(self, offset: int) -> int:
        return offset - self._shift(bisect_right(self._source_ends, offset) - 1)

    def _shift(self, replacement: int) -> int:
        """By how much the source is ahead, once this replacement is past."""
        return self._source_ends[replacement] - self._ends[replacement]


def _cleaned(text: str) -> str:
    """The text with spaces in place of what is ignored, so that offsets stay the same."""
    if text.isascii() and "s)" not in text.lower():
        return text
    return _IGNORED.sub(lambda match: " " * len(match[0]), text)


def _shown(match: re.Match[str]) -> str | None:
    """What stands in this markup's place, or None if it only looks like markup."""
    tags, entity = match.groups()
    if tags:  # they part words, but leave "<b>salt</b>," and "<sup>1</sup>/<sub>2</sub>" whole
        source, (start, end) = match.string, match.span()
        following = source[end : end + 1]
        joiners = _LEADS_ON + _DECIMAL_MARKS if following.isdecimal() else _LEADS_ON
        return " " if following.isalnum() and not source.endswith(joiners, 0, start) else ""
    if not entity:
        return ""
    from html import entities, unescape  # slow to import, and seldom needed

    name = entity.removesuffix(";") + ";"
    if name.startswith("#"):
        shown = unescape(f"&{name}")
    else:
        shown = entities.html5.get(name) or entities.html5.get(name.lower(), "")
    if len(shown) != 1:
        return None
    return "" if re.match(_HIDDEN, shown) else shown
