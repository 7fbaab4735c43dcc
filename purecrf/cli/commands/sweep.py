"""`purecrf sweep`."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial

from ...errors import InputError
from ...features.tokenizers import TOKENIZERS
from ...tools.sweep import MEASURES, Setting, grid, plot, recommend, sweep
from .. import console, loading, options
from ..parser import Args, Parser
from .convert import BITS


def _list_of(kind: Callable[[str], float]) -> Callable[[str], list[float]]:
    return lambda text: [kind(part) for part in text.replace(",", " ").split()]


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf sweep -m model.crfsuite test.txt
  purecrf sweep -m crfpp.model test.txt --bits 8,6,4 --thresholds 0.05,0.2 --plot sweep.svg"""
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled data, as for eval")
    options.add_tagger(parser)
    add("--bits", type=_list_of(BITS), default="16,12,8", help="default: %(default)s")
    thresholds = _list_of(options.AMOUNT)
    add("--thresholds", type=thresholds, default="0,0.01,0.1,0.5", help="default: %(default)s")
    judge = "token accuracy, or chunk F1, which suits entity models (default: tokens)"
    add("--judge-by", choices=MEASURES, default="tokens", help=judge)
    loss = "percentage points of that which the recommendation may lose (default: %(default)s)"
    add("--max-loss", type=options.AMOUNT, default=0.1, metavar="POINTS", help=loss)
    add("--plot", writes=["svg"], metavar="OUT.svg", help="draw size against accuracy")
    add("--json", action="store_true", help="write JSON instead of a table")


def run(args: Args) -> None:
    model = loading.load_model(args)
    tagger = loading.make_tagger(args, model)
    settings = grid(args.bits, args.thresholds)
    results: list[Setting] = []
    drawing = console.output(args.plot) if args.plot else nullcontext()
    with drawing as file, console.Progress("sweep") as progress:
        data = []
        for example in loading.inputs(args, args.files, tagger, labelled=True).labelled_examples():
            example.decoded(tagger)  # a bad item fails now, with its line number
            data.append((example.items, example.references or []))
            progress.count(len(data))
        progress.stage(f"0 of {len(settings)} settings")
        for result in sweep(model, data, settings, partial(loading.make_tagger, args)):
            if args.judge_by == "chunks" and result.chunk_f1 is None:
                raise InputError("there is no chunk F1 to judge by, since no label marks a chunk")
            results.append(result)
            progress.stage(f"{len(results)} of {len(settings)} settings")
        chosen = recommend(results, args.max_loss, args.judge_by)
        if file:
            file.write(console.encoded(plot(results, chosen, _plot_title(args), args.judge_by)))
    if results[0].chunk_f1 is not None:
        _warn_if_measures_disagree(results, chosen, args)
    if args.json:
        rows = [result._asdict() for result in results]
        console.show([json.dumps({"settings": rows, "recommended": chosen._asdict()})])
    else:
        console.show(_sweep_report(results, chosen, args))


def _plot_title(args: Args) -> str:
    def name(path: str) -> str:  # with its folder, since many a model is just called "model"
        return "/".join(os.path.normpath(path).split(os.sep)[-2:])

    model = name(args.model) if args.model else "the bundled model"
    first, *others = args.files
    data = "standard input" if first == "-" else name(first)
    return f"Size and accuracy of {model} on {data}" + f" and {len(others)} more" * bool(others)


def _warn_if_measures_disagree(results: list[Setting], chosen: Setting, args: Args) -> None:
    (other,) = MEASURES.keys() - {args.judge_by}
    loss = chosen.loss(results[0], other)
    if round(loss, 9) > args.max_loss:
        console.warn(
            f"the recommended model loses {loss:.2f} points of {MEASURES[other]}; "
            f"to keep that within {args.max_loss:g}, pass --judge-by {other}"
        )


def _sweep_report(results: list[Setting], chosen: Setting, args: Args) -> Iterator[str]:
    baseline = results[0]
    has_chunks = baseline.chunk_f1 is not None
    rows = [
        (
            result.precision,
            f"{result.threshold:g}",
            f"{result.size / 1000:,.1f}",
            f"{1 - result.size / baseline.size:.1%}",
            f"{result.token_accuracy:.2%}",
            f"{result.sentence_accuracy:.2%}",
            *([f"{result.score('chunks'):.2%}"] if has_chunks else []),
            f"{round(result.loss(baseline, args.judge_by), 2) + 0.0:.2f}",  # + 0.0: never -0.00
            "<- recommended" if result is chosen else "",
        )
        for result in results
    ]
    measures = ["tokens", "sentences", "chunk F1"] if has_chunks else ["tokens", "sentences"]
    figures = ["threshold", "gzipped KB", "smaller", *measures, "loss"]
    yield from console.table([("weights", *figures, ""), *rows], f"<{'>' * len(figures)}<")
    yield f"\nThe smallest within {args.max_loss:g} points of {MEASURES[args.judge_by]}:"
    yield f"  {shlex.join(['purecrf', 'convert', 'MODEL', 'OUT.json.gz', *_flags(chosen, args)])}"


def _flags(chosen: Setting, args: Args) -> list[str]:
    """Those with which `convert` writes a model that answers as the chosen one did."""
    flags = ["--prune", str(chosen.threshold)] if chosen.threshold else []
    flags += ["--quantize", str(chosen.bits)] if chosen.bits else []
    flags += ["--tokenizer", args.tokenizer] if args.tokenizer in TOKENIZERS else []
    for rules in args.constraints or ():
        flags += "--constraints", rules
    for label, reading in args.read_as or ():
        flags += "--read-as", f"{label}={reading}"
    flags += ["--search", args.search] if args.search else []
    return flags + (["--model-encoding", args.model_encoding] if args.model_encoding else [])
