"""Input that could be tagged, but cannot be what the model reads, is refused here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, islice

from ...compat.layouts import split_columns
from ...decoding.checks import Recognition
from ...errors import Error, InputError
from ...model import Model, parsed_templates
from ...tagger import Tagger
from .records import Example, ReadOptions, Record

_ROWS_CHECKED = 20
_IF_COLUMNS = "or if these are columns, --input-format columns"


def screened(
    records: Iterator[Record],
    tagger: Tagger,
    options: ReadOptions,
    can_wait: bool,
    parse: Callable[[Record, Tagger, bool], Example],
) -> Iterator[Record]:
    """The same records. With `can_wait`, none is passed on until the input has passed."""
    recognition = Recognition(tagger.model)
    held: list[Record] = []
    record = None
    for record in records:
        if record.format == "columns" and not (options.format or record.whole_rows):
            _refuse_sentences(record, tagger)
        held.append(record)
        try:
            recognition.add(parse(record, tagger, options.labelled).items)
        except Error:  # tagging will report it, in its turn
            yield from chain(held, records)
            return
        if recognition.is_settled:
            break
        if not can_wait:  # whoever feeds a pipe may be waiting for the answer
            yield held.pop()
    if record and (cause := recognition.complaint()):
        raise InputError(f"{record.source}: {cause}")
    yield from chain(held, records)


def _refuse_sentences(record: Record, tagger: Tagger) -> None:
    """Lines of raw text, which were taken for columns only because that is the default."""
    rows = [split_columns(line) for line in islice(record.lines, _ROWS_CHECKED)]
    # Real columns are as many in every row. CoNLL's files open with a row of their own.
    is_one_sentence = len(rows) == 1 and len(rows[0]) > 3 and rows[0][0] != "-DOCSTART-"
    if tagger.features and (is_one_sentence or len(set(map(len, rows))) > 1):
        cause = "only the first word of each line would be read"
        raise record.error(f"{cause}; for sentences pass --tokenizer, {_IF_COLUMNS}")
    if tagger.model.columns == 1 and _knows_only_characters(tagger.model, [r[0] for r in rows]):
        cause = "each line would be one token, but this model labels single characters"
        raise record.error(f"{cause}; for sentences pass --tokenizer characters, {_IF_COLUMNS}")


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
