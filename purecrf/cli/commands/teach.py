"""`purecrf teach`, which reads what `tag` printed once the labels have been corrected."""

from __future__ import annotations

from collections.abc import Iterator

from ...errors import InputError, unknown
from ...formats import SAVED_KINDS, dump_for, format_for, load
from ...tagger import Tagger
from ...tools.teach import Exercise, learn
from .. import console, loading, options
from ..parser import Args, Parser
from ..read import Inputs
from ..read.records import Example

_CHANGES_SHOWN = 10


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf tag hard.txt > fixes.txt          then correct the wrong labels in an editor
  purecrf teach fixes.txt -o mine.json.gz --check everyday.txt
  purecrf teach -m ner.crfsuite --tokenizer words --features f.py:features fixes.txt -o new.crfsuite

--input-format is for the FILEs. --column and --header-line are for the input of --check."""
    add = parser.add_argument
    about = "what tag printed as columns or jsonl, corrected; or labelled data, as for eval"
    add("files", nargs="+", metavar="FILE", help=about)
    options.add_tagger(parser)
    names = "the new model: NAME.json, NAME.json.gz, NAME.crfsuite or NAME.crfpp"
    add("-o", "--output", required=True, writes=SAVED_KINDS, metavar="OUT", help=names)
    check = "show what the lesson changes in this input, which is unlabelled, as tag takes it"
    add("--check", metavar="INPUT", help=check)
    options.add_column(parser)


def run(args: Args) -> None:
    if args.output == "-":
        args.bad_call("-o must name a file, since the report goes to standard output")
    if args.check == "-" and "-" in args.files:
        args.bad_call("the examples and --check cannot both be standard input")
    if (args.column or args.header_line) and not args.check:
        args.bad_call("--column and --header-line are for the input of --check")
    format_for(args.output)
    before = loading.load_tagger(args)
    with console.Progress("teach") as progress:
        examples = _examples(args, before, progress)
        exercises = _exercises(examples, before, ", ".join(args.files))
        lesson = learn(before, exercises, lambda done: progress.count(done, "rounds"))
        progress.stage("writing")
        data = dump_for(args.output, lesson.model)
        after = Tagger(load(data, encoding=before.model.origin["encoding"]))
        if wrong := [exercise.place for exercise in exercises if exercise.wrong_positions(after)]:
            raise InputError(f"{'; '.join(wrong)}: the saved model would still be wrong here")
        changes = ["To see what else changed, add --check and a file of your everyday input."]
        if args.check:
            inputs = loading.inputs(
                Args(**{**vars(args), "input_format": None}), [args.check], before
            )
            changes = _changes(inputs, before, after, progress)
    with console.output(args.output, may_gzip=False) as file:
        file.write(data)
    counts = f"{lesson.corrected:,} of {len(exercises):,}"
    console.show([f"Examples that were wrong: {counts}. All are right now."])
    console.show([f"Weights changed: {lesson.changed_weights:,}", *changes])


def _examples(args: Args, tagger: Tagger, progress: console.Progress) -> list[Example]:
    flags = Args(**{**vars(args), "column": None, "header_line": None})
    examples = []
    for example in loading.inputs(flags, args.files, tagger, labelled=True).examples():
        if example.items:
            examples.append(example)
            progress.count(len(examples), "examples")
    return examples


def _exercises(examples: list[Example], tagger: Tagger, source: str) -> list[Exercise]:
    exercises = [
        Exercise(tagger, example.items, _known_labels(example, tagger), example.record.place)
        for example in examples
    ]
    if not exercises:
        raise InputError(f"{source}: no examples")
    if not any(any(exercise.attributes) for exercise in exercises):
        raise InputError(
            f"{source}: there are only labels, and not what they label; "
            "make the examples with `tag --output-format jsonl`"
        )
    return exercises


def _known_labels(example: Example, tagger: Tagger) -> list[str]:
    record, labels = example.record, [label or "" for label in example.references or ()]
    for offset, label in enumerate(labels):
        if label not in tagger.labels:
            cause = unknown("label", label, tagger.labels) if label else "an item has no label"
            raise record.error(cause, offset if len(record.lines) == len(labels) else 0)
    return labels


def _changes(
    inputs: Inputs, before: Tagger, after: Tagger, progress: console.Progress
) -> list[str]:
    """How many sequences changed, and the first few."""
    count = changed = 0
    shown: list[str] = []
    for example in inputs.examples():
        count += bool(example.items)
        old, new = example.decoded(before).labels, example.decoded(after).labels
        changed += old != new
        if old != new and changed <= _CHANGES_SHOWN:
            shown += _side_by_side(example, old, new)
        progress.count(count, "sequences checked")
    if changed > _CHANGES_SHOWN:
        shown += ["", f"and {changed - _CHANGES_SHOWN:,} more"]
    return [f"Sequences of --check that changed: {changed:,} of {count:,}", *shown]


def _side_by_side(example: Example, old: list[str], new: list[str]) -> Iterator[str]:
    yield ""
    yield console.printable(f"{example.record.place}: {example.text_of(0, len(old))}")
    rows = [row for row in zip(example.tokens(), old, new) if row[1] != row[2]]
    yield from (f"  {line}" for line in console.table([("", "before", "after"), *rows], "<<<"))
