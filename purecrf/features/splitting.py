"""The general tokenizers. Model files name them, so only a wrong cut may ever change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from unicodedata import category

Span = tuple[int, int]

# Patterns are compiled on first use, since `import purecrf` loads this module.
_CHARACTER = r"[^ \t\n\r\f\v]"  # other spaces, such as U+3000, are tokens to CRF++
_JOINERS = "\xad\u200c\u200d"  # invisible, inside hyphenated text, Persian words and emoji

# These patterns read text in which _plain has made every accent U+0300.
_NOT_ASCII = r"[^\x00-\x7f]"
# A sign opens its number. After a word, or a closing bracket or quote, it is a dash or a sum.
_SIGN = r"""(?: (?<![^\s(\[{“‘`$£€=,;:]) | (?<=["'])(?<![^\s(]["']) ) [-+\u2212] (?=\.?\d)"""
_TREEBANK_TOKEN = rf"""(?x)
      https?://[^\s<>"“”—]*[\w/]
    | [A-Z]{{1,3}}\$                                        # US$
    | (?P<word> (?: \w | {_SIGN} \.? )                      # -5 and +.5
        (?: [\w\u0300] | (?:[-'./&@]|\.-)(?=\w) | (?<=\d)[,:](?=\d)
          | (?<=[A-Za-z]) \+\+ (?![^\W\d]|\+)               # C++ and C++11
          | (?<=\b[A-Za-z]) \# (?![\w\#])                   # C#
          | (?<=[A-Z]) \+ (?![-+\w($]|\.\d)                 # AA+, but not A+B
          | (?<=\d[eE]) \+ (?=\d)                           # 1e+5
        )* )
    | (?<![^\s($])\.\d+                                     # .25
    | '(?:[sSmd]|re|ve|ll|em|\d\ds?)(?![-\w]|[.,:]\d)       # Inc.'s and '80s
    | \.\.\. | --+ | `` | '' | \S\u0300*
"""
_CLITIC = r"(?i)(?:n't|'(?:s|m|d|re|ve|ll))$"
_TWO_WORDS = "cannot gimme gonna gotta lemme wanna".split()  # each is cut after three letters
_ABBREVIATIONS = frozenset(
    """Mr Mrs Ms Messrs Mme Dr Drs Prof Rev Fr Hon Jr Sr Esq St Sen Sens Rep Reps Gov Pres
    Gen Adm Brig Capt Cmdr Col Cpl Lt Maj Pvt Sgt Supt Insp Det Atty
    Co Cos Corp Inc Ltd Pty Bros Cie Mfg Assn Dept Univ Ave Blvd Rd Mt Ft
    Jan Feb Apr Aug Sep Sept Oct Nov Dec Tue Tues Thu Thur Thurs Fri
    Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Kans Ky La Md Mass Mich Minn Miss Mo
    Mont Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo Ont Que
    etc vs v cf viz al approx""".split()
)
_BEFORE_NUMBERS = frozenset("no nos vol fig figs p pp art ch sec mar jun jul".split())


def characters(text: str) -> Iterator[Span]:
    return (match.span() for match in re.finditer(_CHARACTER, text))


def whitespace(text: str) -> Iterator[Span]:
    return (match.span() for match in re.finditer(r"\S+", text))


def words(text: str) -> Iterator[Span]:
    """Words and numbers such as don't, e-mail and 1,000.5. Any other mark is a token alone."""
    start = end = 0
    for match in re.finditer(r"\w+|\S", text):
        if match.start() != end or not (end and _joins(text, start, end)):
            if end:
                yield start, end
            start = match.start()
        end = match.end()
    if end:
        yield start, end


def _joins(text: str, start: int, end: int) -> bool:
    """Whether the token text[start:end] goes on into the character after it."""
    before, here, after = text[end - 1], text[end], text[end + 1 : end + 2]
    if category(here).startswith("M"):  # an accent or a vowel sign, which \w does not match
        return True
    if here in _JOINERS or before == "\u200d":
        return True
    if not _is_word(text[start]):
        return False
    if here in "-'’":
        return _is_word(after)
    if here in ".,":
        return before.isdigit() and after.isdigit()
    return _is_word(here)


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def treebank(text: str) -> Iterator[Span]:
    """English words as the Penn Treebank cuts them: Mr. | Lee | ca | n't | pay | $ | 3.50 | .

    A full stop is a token unless it ends an abbreviation, so no sentences need be found.
    An abbreviation keeps its stop even at the end of a sentence. Quotes stay as typed.
    """
    text = re.sub(_NOT_ASCII, _plain, text)
    token, clitic = re.compile(_TREEBANK_TOKEN), re.compile(_CLITIC)
    end = 0
    while match := token.search(text, end):
        start, end = match.span()
        word, cuts = match["word"], []
        if word and _keeps_stop(word, text, end):
            end += 1
        elif word and word.lower() in _TWO_WORDS:
            cuts = [start + 3]
        elif word:
            cut = end  # text[cut:end] is all clitics, and none is longer than three characters
            while found := clitic.search(text, max(start + 1, cut - 3), cut):
                cut = found.start()
                cuts.append(cut)
            cuts.reverse()
        yield from zip([start, *cuts], [*cuts, end])


def _plain(match: re.Match[str]) -> str:
    """One character for one, so that offsets hold."""
    character = match[0]
    if character in _JOINERS or category(character).startswith("M"):
        return "\u0300"
    return {"’": "'", "\u02bc": "'", "\u2010": "-", "\u2011": "-"}.get(character, character)


def _keeps_stop(word: str, text: str, end: int) -> bool:
    """Whether the word, which ends at text[end], is an abbreviation with a full stop after it."""
    if not text.startswith(".", end) or text.startswith("...", end):
        return False
    if word.lower() in _BEFORE_NUMBERS and re.compile(r"\.\s*\d").match(text, end):
        return True
    if word == "I":  # more often the pronoun than an initial
        return bool(re.compile(r"\.\s*[A-Z]\.").match(text, end))
    initial = word.replace("\u0300", "").rpartition(".-")[2]  # J.-P. but not Jay-Z.
    last = re.split("[-/]", word)[-1]  # ex-Gov. and non-U.S.
    return (
        (len(initial) == 1 and initial.isupper())
        or (last.title() if last.isupper() else last) in _ABBREVIATIONS
        or bool(re.fullmatch(r"\d*(?:[A-Za-z][a-z]?\.)+(?:[A-Za-z]|[A-Z][a-z])", last))  # Ph.D.
    )
