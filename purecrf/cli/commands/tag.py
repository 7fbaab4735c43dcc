"""`purecrf tag`, which also stands in for crf_test and `crfsuite tag`."""

from __future__ import annotations

from ... import limits
from ...compat.layouts import Detail
from .. import loading, options
from ..formats import FORMATS, OUTPUTS
from ..parser import Args, Parser
from ..pipeline import Pipeline
from ..write import writer_class
from ..write.writer import BaseWriter, WriteOptions


def configure(parser: Parser) -> None:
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
    add("files", nargs="*", default=["-"], metavar="FILE", help="default, or -: standard input")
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


def run(args: Args) -> None:
    model = loading.model_to_tag_with(args)
    if args.cost_factor != 1:
        model = model.replace(scale=model.scale / args.cost_factor)
    tagger = loading.make_tagger(args, model)
    inputs = loading.inputs(args, args.files, tagger, args.test or args.reference)
    name = options.output_format(args, OUTPUTS, FORMATS[inputs.format_of(inputs.paths[0])].answer)
    is_c_layout = FORMATS[name].is_c_layout
    if args.test and not (args.quiet or is_c_layout):
        args.bad_call(f"-t would append its report to {name} output; add -q, or use `eval`")
    if args.quiet and args.output not in (None, "-"):
        is_plain = FORMATS[options.output_format(args, OUTPUTS, "columns")].is_c_layout
        if not (args.test and is_plain):
            args.bad_call(f"-q would leave the results out of {args.output}; drop -q or -o")

    writer = (BaseWriter if args.quiet else writer_class(name))(tagger, _write_options(args))
    if args.test:
        from ..write.accuracy_report import WithReport

        writer = WithReport(writer)
    inputs.options = inputs.options._replace(blank_lines=writer.answers_blank_lines)
    encoding = inputs.answer_encoding if is_c_layout else "utf-8"
    Pipeline(inputs, writer, args.given_rules).run(args.output, args.jobs, encoding, args.quiet)


def _write_options(args: Args) -> WriteOptions:
    detail = Detail(
        probability=args.probability or args.verbose >= 1,
        confidences=args.marginal or args.verbose >= 1,
        marginals=args.marginal_all or args.verbose >= 2,
        nbest=args.nbest,
    )
    return WriteOptions(detail, args.reference, len(args.files) > 1, args.raw_cells, args.trim)
