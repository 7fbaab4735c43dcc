"""`purecrf tag`, which also stands in for crf_test and `crfsuite tag`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial

from .. import limits
from ..compat.layouts import Detail
from ..errors import Error
from . import console, loading, options
from .inputs import INPUTS, parse
from .outputs import OUTPUTS
from .records import Record
from .writer import BaseWriter


def configure_tag(parser: options.Parser) -> None:
    parser.epilog = """examples:
  echo "2 cups plain flour, sifted" | purecrf tag
  purecrf tag -m ner.crfsuite --tokenizer words --features mine.py:features --column title in.csv
  purecrf tag -m segmenter.model --tokenizer characters --output-format words sentences.txt
  purecrf tag --output-format jsonl -v1 -n3 input.txt
  purecrf tag -o labels.html input.txt
  purecrf tag -m crfpp.model -v1 columns.txt            as crf_test
  purecrf tag -m model.crfsuite -qt items.txt           as `crfsuite tag`
  purecrf tag -m model.json.gz --constraints ingredient-2.10 features.jsonl"""
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default, or -: standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    options.add_tagged_output(parser, OUTPUTS, "by the input format")
    options.add_result_flags(parser)

    add = parser.add_argument_group("crf_test's flags").add_argument
    paths = options.bounded(int, 0, limits.NBEST, f"a whole number up to {limits.NBEST:,}")
    factor = options.bounded(float, 1e-50, 1e50, "a positive number")
    add("-n", "--nbest", type=paths, default=0, metavar="N", help="show the N best labellings")
    levels = "1: probability and confidences; 2: all marginals too"
    add("-v", "--verbose", type=options.COUNT, default=0, metavar="LEVEL", help=levels)
    add("-c", "--cost-factor", type=factor, default=1, metavar="F", help="multiply scores by F")

    add = parser.add_argument_group("`crfsuite tag`'s flags").add_argument
    add("-r", "--reference", action="store_true", help="show the reference labels")
    add("-p", "--probability", action="store_true", help="show each sequence's probability")
    add("-i", "--marginal", action="store_true", help="show each label's confidence")
    add("-l", "--marginal-all", action="store_true", help="show every label's marginal")
    add("-t", "--test", action="store_true", help="end with a report against the references")
    add("-q", "--quiet", action="store_true", help="show no labels")


def run_tag(args: options.Args) -> None:
    paths = args.files or ["-"]
    model = loading.model_to_tag_with(args)
    if args.cost_factor != 1:
        model = model.replace(scale=model.scale / args.cost_factor)
    tagger = loading.make_tagger(args, model)
    labelled = args.test or args.reference
    reading = INPUTS[loading.input_format(args, paths[0], tagger, labelled)]
    name = options.output_format(args, OUTPUTS, reading.output)
    writing = OUTPUTS[name]
    if args.test and not (args.quiet or writing.is_c_layout):
        args.bad_call(f"-t would append its report to {name} output; add -q, or use `eval`")
    if args.quiet and args.output not in (None, "-"):
        is_plain = OUTPUTS[options.output_format(args, OUTPUTS, "columns")].is_c_layout
        if not (args.test and is_plain):
            args.bad_call(f"-q would leave the results out of {args.output}; drop -q or -o")

    writer = (BaseWriter if args.quiet else writing.writer)(tagger, _detail(args))
    if args.test:
        from .report import WithReport

        writer = WithReport(writer)
    encoding = loading.answer_encoding(args, reading) if writing.is_c_layout else "utf-8"
    records = loading.records(args, paths, tagger, labelled, writing.answers_blank_lines)
    write_results(args, records, writer, labelled, encoding)


def _detail(args: options.Args) -> Detail:
    return Detail(
        probability=args.probability or args.verbose >= 1,
        confidences=args.marginal or args.verbose >= 1,
        marginals=args.marginal_all or args.verbose >= 2,
        nbest=args.nbest,
        reference=args.reference,
        source=len(args.files) > 1,
        raw_cells=args.raw_cells,
        trim=args.trim,
        given_rules=args.given_rules,
    )


def prepare(writer: BaseWriter, labelled: bool, record: Record) -> object:
    """Everything between a record and `writer.text`. With --jobs, a worker process does this."""
    example = parse(record, writer.tagger, labelled)
    result = loading.decode(writer.tagger, example, writer.detail.given_rules)
    try:
        return (writer.sequence if record.lines else writer.no_rows)(example, result)
    except Error as error:
        raise record.error(error) from None


def write_results(
    args: options.Args,
    records: Iterable[Record],
    writer: BaseWriter,
    labelled: bool = False,
    encoding: str = "utf-8",
) -> None:
    """Tag the records one at a time, in this process or in several, and write the results."""
    paths = args.files or ["-"]
    # Whoever feeds a pipe or a terminal may be waiting for the answer to each sequence.
    live = not all(map(os.path.isfile, paths)) or sys.stdout.isatty()
    results_scroll = sys.stdout.isatty() and not (args.output or getattr(args, "quiet", False))
    is_typed = paths == ["-"] and os.isatty(0)
    results = _each(partial(prepare, writer, labelled), records, args.jobs)
    with console.output(args.output) as target, writer.container(target) as file, closing(results):
        file.write(console.encoded(writer.opening(), encoding))
        with console.Progress(args.command, not (results_scroll or is_typed)) as progress:
            for done, prepared in enumerate(results, 1):
                file.write(console.encoded(writer.text(prepared), encoding))
                if live:
                    file.flush()
                progress.count(done)
        file.write(console.encoded(writer.ending(), encoding))


def _each(
    job: Callable[[Record], object], records: Iterable[Record], processes: int
) -> Generator[object, None, None]:
    if processes > 1:
        try:
            from .workers import Workers

            return Workers(job, processes).map(records)
        except (ImportError, NotImplementedError, OSError):  # as on Lambda, with no semaphores
            console.warn("--jobs is ignored, since this system cannot run a pool of processes")
    return (job(record) for record in records)
