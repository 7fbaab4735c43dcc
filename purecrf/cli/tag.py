"""`purecrf tag`, which also stands in for crf_test and `crfsuite tag`, and its worker processes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from .. import limits
from ..compat.layouts import Detail
from ..errors import Error
from . import console, loading, options
from .inputs import INPUTS, Record, parse
from .outputs import OUTPUTS, BaseWriter


def configure_tag(parser: options.Parser) -> None:
    parser.epilog = """examples:
  echo "2 cups plain flour, sifted" | purecrf tag
  purecrf tag -m ner.crfsuite --tokenizer words --features mine.py:features --column title in.csv
  purecrf tag -m segmenter.model --tokenizer characters --output-format words sentences.txt
  purecrf tag --output-format jsonl -v1 -n3 input.txt
  purecrf tag --output-format html -o labels.html input.txt
  purecrf tag -m crfpp.model -v1 columns.txt            as crf_test
  purecrf tag -m model.crfsuite -qt items.txt           as `crfsuite tag`
  purecrf tag -m model.json.gz --constraints ingredient-2.10 features.jsonl"""
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="default, or -: standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    options.add_output(parser)
    add("--output-format", choices=OUTPUTS, help="default: by the input format")
    options.add_csv_output(parser)
    add_result_flags(parser)
    options.add_jobs(parser)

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


def add_result_flags(parser: options.Parser) -> None:
    trim = "drop white space, commas and semicolons from both ends of each entity"
    parser.add_argument("--trim", action="store_true", help=trim)
    given = "give every probability over the labellings that obey the rules, not over all"
    parser.add_argument("--given-rules", action="store_true", help=given)


def run_tag(args: options.Args) -> None:
    paths = args.files or ["-"]
    model = loading.model_to_tag_with(args)
    if args.cost_factor != 1:
        model = model.replace(scale=model.scale / args.cost_factor)
    tagger = loading.make_tagger(args, model)
    labelled = args.test or args.reference
    reading = INPUTS[loading.input_format(args, paths[0], tagger, labelled)]
    name = options.output_format(args, reading.output)
    writing = OUTPUTS[name]
    if args.test and not (args.quiet or writing.is_c_layout):
        args.bad_call(f"-t would append its report to {name} output; add -q, or use `eval`")

    writer = (BaseWriter if args.quiet else writing.writer)(tagger, _detail(args))
    if args.test:
        from .report import WithReport

        writer = WithReport(writer)
    encoding = loading.answer_encoding(args, reading) if writing.is_c_layout else "utf-8"
    records = loading.records(args, paths, tagger, labelled, writing.answers_blank_lines)
    write_results("tag", args, records, writer, labelled, encoding)


def _detail(args: options.Args) -> Detail:
    return Detail(
        probability=args.probability or args.verbose >= 1,
        confidences=args.marginal or args.verbose >= 1,
        marginals=args.marginal_all or args.verbose >= 2,
        nbest=args.nbest,
        reference=args.reference,
        source=len(args.files) > 1,
        raw_cells=args.raw_cells,
        excel=args.excel,
        trim=args.trim,
        given_rules=args.given_rules,
    )


def prepare(writer: BaseWriter, labelled: bool, record: Record) -> Any:
    """Everything between a record and `writer.text`. With --jobs, a worker process does this."""
    example = parse(record, writer.tagger, labelled)
    try:
        result = writer.tagger.decode(example.items)
        if writer.detail.given_rules:
            result = result.given_rules()
        return (writer.sequence if record.lines else writer.no_rows)(example, result)
    except Error as error:
        raise record.error(error) from None


def write_results(
    command: str,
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
    with console.output(args.output) as file, closing(results):
        file.write(console.encoded(writer.opening(), encoding))
        with console.Progress(command, not (results_scroll or is_typed)) as progress:
            for done, prepared in enumerate(results, 1):
                file.write(console.encoded(writer.text(prepared), encoding))
                if live:
                    file.flush()
                progress.count(done)
        file.write(console.encoded(writer.ending(), encoding))


# Worker processes

_Result = TypeVar("_Result")
_BATCH_CHARACTERS = 2**16
_BATCH_RECORDS = 500
_BATCHES_AHEAD = 4  # per worker: how far the others may get past a slow one
_OUT_OF_MEMORY = 12  # a worker's exit code


def _each(
    job: Callable[[Record], _Result], records: Iterable[Record], processes: int
) -> Generator[_Result, None, None]:
    """What `map(job, records)` gives, including what comes before an error.

    Several processes keep the input's order, in bounded memory. They use bare pipes rather than a
    pool: those need no semaphores, which Lambda lacks, and a dead worker shows as the end of its
    own pipe instead of as a queue that never answers.
    """
    if processes == 1:
        yield from map(job, records)
        return
    try:
        from multiprocessing import Pipe, Process
        from multiprocessing.connection import wait
    except ImportError:
        raise Error("--jobs needs multiprocessing, which this Python lacks") from None

    workers: dict[Any, Process] = {}
    try:
        for _ in range(processes):
            ours, theirs = Pipe()
            worker = Process(target=_work, args=(job, theirs, [*workers, ours]), daemon=True)
            worker.start()
            workers[ours] = worker
            theirs.close()
        yield from _dispatch(_batches(records), workers, wait)
    finally:
        for pipe, worker in workers.items():
            worker.kill()
            worker.join()
            pipe.close()


def _dispatch(batches: Iterator[Any], workers: dict[Any, Any], wait: Any) -> Iterator[Any]:
    idle = list(workers)
    busy: dict[Any, int] = {}  # pipe -> the number of its batch
    done: dict[int, tuple[list[Any], Exception | None]] = {}
    sent = due = 0
    batch = next(batches, None)
    while batch is not None or due < sent:
        pipe = None
        try:
            if isinstance(batch, Exception):  # from reading: it takes its turn in the order
                done[sent], sent, batch = ([], batch), sent + 1, None
            elif batch is not None and idle and sent - due < _BATCHES_AHEAD * len(workers):
                pipe = idle.pop()
                pipe.send(batch)
                busy[pipe], sent, batch = sent, sent + 1, next(batches, None)
            elif due not in done:
                for pipe in wait(list(busy)):
                    done[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
        except (EOFError, OSError):
            workers[pipe].join(5)
            if workers[pipe].exitcode == _OUT_OF_MEMORY:
                raise MemoryError from None
            raise Error(f"a worker process died (exit code {workers[pipe].exitcode})") from None
        while due in done:
            results, error = done.pop(due)
            due += 1
            yield from results
            if error:
                raise error


def _batches(records: Iterable[Record]) -> Iterator[list[Record] | Exception]:
    batch: list[Record] = []
    size = 0
    try:
        for record in records:
            batch.append(record)
            size += sum(map(len, record.lines)) + sum(len(cell) for _, cell in record.fields)
            if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_RECORDS:
                yield batch
                batch, size = [], 0
    except (Error, OSError) as error:
        yield from (batch, error)
    else:
        yield batch


def _work(job: Callable[[Record], Any], pipe: Any, parent_pipes: list[Any]) -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends us
    for inherited in parent_pipes:  # left open, they would hide the parent's death
        inherited.close()
    try:
        while True:
            pipe.send(_results(job, pipe.recv()))
    except (EOFError, OSError):
        pass
    except MemoryError:  # too little is left to send or receive a batch
        sys.exit(_OUT_OF_MEMORY)


def _results(
    job: Callable[[Record], Any], batch: list[Record]
) -> tuple[list[Any], Exception | None]:
    results = []
    for record in batch:
        try:
            results.append(job(record))
        except Error as error:
            return results, error
        except MemoryError:
            return results, MemoryError()  # a new one, whose traceback holds nothing
        except Exception as error:
            return results, record.error(f"a worker failed: {error!r}")
    return results, None
