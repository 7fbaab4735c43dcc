"""`purecrf teach`, which reads what `tag` printed once the labels have been corrected."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from ...decoding.recognition import Recognition
from ...errors import Error, InputError, unknown
from ...features.ingredient_lines.spacing import spacings
from ...formats import SAVED_KINDS, dump_for, format_for, load
from ...tagger import Tagger
from ...tools.teach import Example, learn
from .. import console, loading, options
from ..parser import Args, Parser
from ..read import parse, reader
from ..read.lines import Lines
from ..read.records import Record

_ABOUT_SPACING = "Columns do not show the spaces; to teach the exact text, tag it as jsonl."


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf tag hard.txt > fixes.txt          then correct the wrong labels in an editor
  purecrf teach fixes.txt -o mine.json.gz
  purecrf teach -m ner.crfsuite --tokenizer words --features f.py:features fixes.txt -o new.crfsuite

Examples that are right already stay right, so add some to keep a lesson from spreading too far."""
    about = "what tag printed as columns or jsonl, corrected; or labelled data, as for eval"
    parser.add_argument("files", nargs="+", metavar="FILE", help=about)
    options.add_tagger(parser)
    names = "the new model: NAME.json, NAME.json.gz or NAME.crfsuite"
    parser.add_argument(
        "-o", "--output", required=True, writes=SAVED_KINDS, metavar="OUT", help=names
    )


def run(args: Args) -> None:
    if args.output == "-":
        args.bad_call("-o must name a file, since the report goes to standard output")
    format_for(args.output)
    tagger = loading.load_tagger(args)
    with console.Progress("teach") as progress:
        examples: list[Example] = []
        guessed_spacing = False
        for path in args.files:
            recognition = Recognition(tagger.model)
            for record in _records(args, path, tagger):
                is_tokens = _is_tokens(record, tagger, args)
                for example in _examples(record, tagger, is_tokens):
                    recognition.add(example.items)
                    examples.append(example)
                guessed_spacing |= is_tokens and _reads_spacing(tagger)
                progress.count(len(examples), "examples")
            if cause := recognition.complaint():
                raise InputError(f"{path}: {cause}")
        if not examples:
            raise InputError(f"{', '.join(args.files)}: no examples")
        if not any(any(example.attributes) for example in examples):
            raise InputError(
                f"{', '.join(args.files)}: there are only labels, and not what they label; "
                "make the examples with `tag --output-format jsonl`"
            )
        lesson = learn(tagger, examples, lambda done: progress.count(done, "rounds"))
        data = dump_for(args.output, lesson.model)
    saved = Tagger(load(data, encoding=tagger.model.origin["encoding"]))
    if wrong := [example.place for example in examples if example.wrong_positions(saved)]:
        raise InputError(f"{'; '.join(wrong)}: the saved model would still be wrong here")
    with console.output(args.output, may_gzip=False) as file:
        file.write(data)
    count = len({example.place for example in examples})
    spacing = ", as they are usually spaced" if guessed_spacing else ""
    report = [
        f"Examples that were wrong: {lesson.corrected:,} of {count:,}. All are right now{spacing}.",
        *([_ABOUT_SPACING] if guessed_spacing else []),
        f"Weights changed: {lesson.changed_weights:,}",
        "A lesson can spread too far. To see what else changed, on your own input:",
        f"  {shlex.join(_compare_command(args))}",
    ]
    console.show(map(console.printable, report))


def _records(args: Args, path: str, tagger: Tagger) -> Iterator[Record]:
    """`tag` prints JSON lines or columns under any file name, so the first line decides."""
    inputs = loading.inputs(args, [path], tagger, labelled=True)
    name = inputs.format_of(path)
    opened = Lines(path, args.encoding)
    file, lines = Record(name, opened.source), list(opened)
    if args.input_format is None:
        first = next(filter(str.strip, lines), "").strip()
        if first.startswith('{"') and first.endswith("}"):
            name = "jsonl"
        elif name == "jsonl" and first[:1] != "{":
            name = "columns"
    file = file._replace(format=name, whole_rows=inputs.options.whole_rows)
    yield from reader(name).records(iter(lines), file, inputs.options)


def _examples(record: Record, tagger: Tagger, is_tokens: bool) -> list[Example]:
    """One, or where it is not known how its tokens were spaced, one for each likely way."""
    if is_tokens:
        rows = [line.strip(" \t").replace("\t", " ").rpartition(" ") for line in record.lines]
        for offset, (token, _, _) in enumerate(rows):
            if not token:
                raise record.error("expected a token and its label, as tag prints them", offset)
        labels = _known([label for _, _, label in rows], record, tagger)
        try:
            readings = _items_of([token.rstrip(" ") for token, _, _ in rows], tagger)
        except Error as error:
            raise record.error(error) from None
    else:
        parsed = parse(record, tagger, labelled=True)
        readings = [parsed.items]
        labels = _known([label or "" for label in parsed.references or ()], record, tagger)
    return [Example(tagger, items, labels, record.place) for items in readings if items]


def _known(labels: list[str], record: Record, tagger: Tagger) -> list[str]:
    for offset, label in enumerate(labels):
        if label not in tagger.labels:
            cause = unknown("label", label, tagger.labels) if label else "an item has no label"
            raise record.error(cause, offset if len(record.lines) == len(labels) else 0)
    return labels


def _is_tokens(record: Record, tagger: Tagger, args: Args) -> bool:
    """Whether its rows are a token and a label, as for text, and not real columns."""
    if record.format != "columns" or not tagger.tokenizer or args.whole_rows:
        return False
    # A token may have a space in it, so `tag`'s tab counts first. An editor may have replaced it.
    cells = (line.strip().split("\t" if "\t" in line.strip() else None) for line in record.lines)
    too_few = max(2, tagger.model.columns or 0)  # for the model's columns and a label
    return all(len(list(filter(None, row))) <= too_few for row in cells)


def _reads_spacing(tagger: Tagger) -> bool:
    return str(tagger.tokenizer).startswith("ingredient-") and not tagger.feature_function


def _items_of(tokens: list[str], tagger: Tagger) -> list[Sequence[object]]:
    """The items that `tag` made of a text with these tokens."""
    is_built_in = isinstance(tagger.tokenizer, str)
    if is_built_in and tagger.feature_function:
        return [tagger.feature_function.items(tokens)]
    if is_built_in and not _reads_spacing(tagger):
        return [[(token,) for token in tokens]]
    readings: list[Sequence[object]] = []
    for text in spacings(tokens) if is_built_in else [" ".join(tokens), "".join(tokens)]:
        spans, items = tagger.tokenize(text)
        if [text[start:end] for start, end in spans] == tokens:
            readings.append(items)
    if not readings:
        raise InputError(
            "the tokenizer does not give these tokens back; edit only the labels, "
            "or use `tag --output-format jsonl`, which keeps the text"
        )
    return readings if is_built_in else readings[:1]


def _compare_command(args: Args) -> list[str]:
    old = ["-m", args.model] if args.model else []
    flags = "tokenizer features whole_rows encoding model_encoding constraints search".split()
    shared = options.as_given(args, *flags)
    lenient = "--max-gap", "1", "--show", "20"  # every confidence moves a little
    return ["purecrf", "compare", "INPUT", *old, "--against", args.output, *shared, *lenient]
