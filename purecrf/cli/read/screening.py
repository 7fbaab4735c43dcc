"""The start of each file is refused if it could be tagged, but cannot be what the model reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ...compat.layouts import split_columns
from ...decoding.recognition import Recognition
from ...errors import InputError
from ...model import Model, parsed_templates
from ...tagger import Tagger
from .records import Example, Record

_ROWS_CHECKED = 20
_IF_COLUMNS = "or if these are columns, --input-format columns"


def screened(
    records: Iterator[Record],
    parse: Callable[[Record], Example],
    tagger: Tagger,
    *,
    is_named: bool,
    can_wait: bool,
) -> Iterator[Example]:
    """The first examples of a file: as many as it takes to judge. The rest stay in `records`.

    `is_named` says that the user named the format. With `can_wait`, none is passed on until
    they have all passed.
    """
    recognition = Recognition(tagger.model)
    sentences = _Sentences(tagger, is_named)
    held: list[Example] = []
    source = ""
    for record in records:
        source = record.source
        sentences.add(record)
        try:
            held.append(parse(record))
            recognition.add(held[-1].items)
        except InputError as error:  # it takes its turn, after what came before it
            yield from (example for example in held if example.record is not record)
            raise record.error(error) from None
        if recognition.is_settled and sentences.is_settled:
            break
        if not can_wait:  # whoever feeds a pipe may be waiting for the answer
            yield held.pop()
    sentences.finish()
    if cause := recognition.complaint():
        raise InputError(f"{source}: {cause}")
    yield from held


def refuse_function_for_rows(tagger: Tagger) -> None:
    """One that was given words takes their letters for columns, and fails only on a short word.

    Call this after the last answer, since the function may remember what it is shown.
    """
    if tagger.feature_function and tagger.feature_function.has_taken_words:
        from ...features.functions import WantsRowsError

        try:
            tagger.items(["A", "kettle", "boils"])
        except WantsRowsError:
            raise
        except (InputError, SystemExit):  # it may well be right for real words
            pass


class _Sentences:
    """Looks for lines of raw text, which were taken for columns only because that is the default.

    Real columns are as many in every row. One row alone cannot show that, so after a sequence of
    one token the next is looked at too.
    """

    def __init__(self, tagger: Tagger, is_named: bool) -> None:
        self.is_settled = is_named or bool(tagger.tokenizer)
        self._tagger = tagger
        self._rows: list[list[str]] = []
        self._first: Record | None = None

    def add(self, record: Record) -> None:
        self.is_settled |= record.format != "columns"
        if self.is_settled:
            return
        self._first = self._first or record
        rows = map(split_columns, record.lines[:_ROWS_CHECKED])
        self._rows += [row for row in rows if row[0] != "-DOCSTART-"]  # CoNLL's, of any width
        model, tokens = self._tagger.model, [row[0] for row in self._rows]
        if model.columns == 1 and _knows_only_characters(model, tokens):
            cause = "each line would be one token, but this model labels single characters"
            raise record.error(f"{cause}; for sentences pass --tokenizer characters, {_IF_COLUMNS}")
        self.is_settled = len(self._rows) > 1 or not self._tagger.features
        if self._tagger.features and len(set(map(len, self._rows))) > 1:
            raise _first_words_only(self._first)

    def finish(self) -> None:
        """A file of one long line is a sentence, unless that line ends in a label."""
        if self._first and self._rows and not self.is_settled:
            (row,) = self._rows
            if len(row) > 3 and row[-1] not in self._tagger.labels:
                raise _first_words_only(self._first)


def _first_words_only(record: Record) -> InputError:
    cause = "only the first word of each line would be read"
    return record.error(f"{cause}; for sentences pass --tokenizer, {_IF_COLUMNS}")


def _knows_only_characters(model: Model, cells: list[str]) -> bool:
    """Whether the model has never seen these cells, although it knows their characters."""
    words = [cell for cell in cells if len(cell) > 1]
    if 2 * len(words) <= len(cells):
        return False
    templates = [t for t in parsed_templates(model) if t.is_unigram and len(t.cells) == 1]

    def is_known(token: str) -> bool:
        return any(template.pattern % token in model.weights for template in templates)

    characters = "".join(words)[:100]
    return not any(map(is_known, words)) and 2 * sum(map(is_known, characters)) > len(characters)
