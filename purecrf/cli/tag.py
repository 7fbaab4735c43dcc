"""`purecrf tag`, which also stands in for crf_test and `crfsuite tag`."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from .. import limits
from ..errors import Error
from ..formats import keeps_ascii
from ..layouts import Detail
from ..parts import import_part
from ..tagger import Tagger
from . import console, loading, options
from .inputs import INPUTS, parse
from .inputs.records import Record
from .outputs import OUTPUTS, BaseWriter

if TYPE_CHECKING:
    from ..tools.evaluate import References

EXAMPLES = """examples:
  echo "2 cups plain flour, sifted" | purecrf tag
  purecrf tag --output-format jsonl -v1 -n3 input.txt
  purecrf tag --output-format html -o labels.html input.txt
  purecrf tag -m crfpp.model -v1 columns.txt            as crf_test
  purecrf tag -m model.crfsuite -qt items.txt           as `crfsuite tag`
  purecrf tag -m model.json.gz --constraints ingredient-2.10 features.jsonl"""


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default, or -: standard input")
    options.add_tagger(parser)
    options.add_output(parser)
    add("--output-format", choices=OUTPUTS, help="default: by the input format")
    jobs = options.bounded(int, 1, 256, "a whole number from 1 to 256")
    add("--jobs", type=jobs, default=1, metavar="N", help="processes to tag with (default: 1)")

    add = parser.add_argument_group("crf_test's flags").add_argument
    paths = options.bounded(int, 0, limits.NBEST, f"a whole number up to {limits.NBEST:,}")
    factor = options.bounded(float, 1e-100, 1e100, "a positive number")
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


class Tagged(NamedTuple):
    output: bytes
    outcome: tuple[References, list[str]] | None  # (references, labels), if they are to be scored


class Job:
    """Everything between a record and its output. Worker processes get a copy."""

    def __init__(self, tagger: Tagger, writer: BaseWriter, encoding: str, scored: bool) -> None:
        self.tagger = tagger
        self.writer = writer
        self.encoding = encoding
        self.scored = scored

    def __call__(self, record: Record) -> Tagged:
        example = parse(record, self.tagger, self.scored or self.writer.detail.reference)
        try:
            result = self.tagger.decode(example.items)
            text = self.writer.sequence(example, result)
        except Error as error:
            raise record.error(error) from None
        outcome = (example.references or [], result.labels) if self.scored else None
        return Tagged(console.encoded(text, self.encoding), outcome)


def run(args: options.Args) -> None:
    paths = args.files or ["-"]
    model = loading.load_model(args)
    if args.cost_factor != 1:
        model = model.replace(scale=model.scale / args.cost_factor)
    labelled = args.test or args.reference
    job = _job(args, loading.make_tagger(args, model), paths[0], labelled)
    evaluation = import_part("tools.evaluate").Evaluation() if args.test else None

    # Whoever feeds a pipe or a terminal may be waiting for the answer to each sequence.
    live = not all(map(os.path.isfile, paths)) or sys.stdout.isatty()
    results_scroll = sys.stdout.isatty() and not (args.output or args.quiet)
    results = _each(job, loading.records(args, paths, job.tagger, labelled), args.jobs)
    started = time.perf_counter()
    progress = console.Progress("tag", not results_scroll and not (paths == ["-"] and os.isatty(0)))
    with console.output(args.output) as file, closing(results):
        file.write(console.encoded(job.writer.opening()))
        with progress:
            for done, (text, outcome) in enumerate(results, 1):
                file.write(text)
                if live:
                    file.flush()
                if evaluation and outcome:
                    evaluation.add(*outcome)
                progress.count(done)
        file.write(console.encoded(job.writer.ending()))
        if evaluation:
            from .crfsuite_report import crfsuite_report

            seconds = time.perf_counter() - started
            report = crfsuite_report(evaluation, model.labels, seconds)
            file.write(console.encoded(report, job.encoding))


def _job(args: options.Args, tagger: Tagger, first_path: str, labelled: bool) -> Job:
    reading = INPUTS[loading.input_format(args, first_path, tagger, labelled)]
    name = args.output_format or reading.output
    writing = OUTPUTS[name]
    if args.test and not (args.quiet or writing.is_c_layout):
        args.bad_call(f"-t would append its report to {name} output; add -q, or use `eval`")
    detail = Detail(
        probability=args.probability or args.verbose >= 1,
        confidences=args.marginal or args.verbose >= 1,
        marginals=args.marginal_all or args.verbose >= 2,
        nbest=args.nbest,
        reference=args.reference,
        source=len(args.files) > 1,
    )
    writer = BaseWriter if args.quiet else import_part(writing.module).Writer
    # The C tools answer in the encoding that they were given. All other output is UTF-8.
    in_kind = writing.is_c_layout and reading.keeps_encoding and keeps_ascii(args.encoding)
    encoding = args.encoding.removesuffix("-sig") if in_kind else "utf-8"
    return Job(tagger, writer(tagger, detail), encoding, args.test)


def _each(job: Job, records: Iterable[Record], processes: int) -> Generator[Tagged, None, None]:
    if processes == 1:
        yield from map(job, records)
    else:
        from .workers import in_parallel

        yield from in_parallel(job, records, processes)
