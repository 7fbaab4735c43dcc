"""Mutation fuzzing of every parser. Only purecrf.Error may come out, and nothing may hang.

The suite runs a few hundred cases of each. For a longer run:
    python tests/fuzz.py [CASES [FIRST_SEED]]
"""

import bz2
import gzip
import json
import lzma
import pickle
import random
import signal
import sys
import tempfile
import zlib
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import purecrf  # noqa: E402
from purecrf.cli.formats import OUTPUTS  # noqa: E402
from purecrf.cli.read import Inputs  # noqa: E402
from purecrf.cli.read.records import ReadOptions  # noqa: E402
from purecrf.cli.write import writer_class  # noqa: E402
from purecrf.cli.write.writer import WriteOptions  # noqa: E402
from purecrf.compat.layouts import Detail  # noqa: E402
from purecrf.compat.pycrfsuite._dumpparser import describe  # noqa: E402
from purecrf.formats.json_model import dump  # noqa: E402

PIECES = [
    *(n.to_bytes(4, "little") for n in (0, 1, 2, 48, 255, 2**31 - 1, 2**31, 2**32 - 1, 0x7FC00000)),
    *(
        text.encode()
        for text in '\n \t \n\n : \\ % %x[ ] , - 9 1e999 NaN null [ { } " é \r'.split(" ")
    ),
    *(b" ", b"\0", b"\xff", b"\\ud800", b"9" * 5000),
]
VALUES = [None, True, -1, 0, 2**70, 10**400, 1e308, 1e-320, "", "P", "\0", [], {}, [[]], {"P": "Q"}]


@cache
def fixture(name):
    return (HERE / "fixtures" / name).read_bytes()


@cache
def tagger(name):
    return purecrf.Tagger(purecrf.load(name and fixture(name)))


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(min(len(data), rng.choice([64, 400, 10**9, 10**9])) + 1)
        piece = rng.choice([*PIECES, rng.randbytes(1), data[rng.randint(0, len(data)) :][:8]])
        if rng.random() < 0.7:  # in place, which keeps a binary file's offsets right
            at -= at % rng.choice([1, 4])
            data[at : at + len(piece[:8])] = piece[:8]
        else:
            data[at : at + rng.choice([0, 0, 1, 9, 10**9])] = piece
    return bytes(data)


def restructured(rng, value):
    """A copy of parsed JSON in which one value is replaced or dropped."""
    if not value or not isinstance(value, (dict, list)) or rng.random() < 0.15:
        return rng.choice(VALUES)
    value = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = restructured(rng, value[key])
    return value


def mutated_json(rng, data):
    if rng.random() < 0.4:
        return mutated(rng, data)
    return json.dumps(restructured(rng, json.loads(data))).encode()


def use(model):
    for decoder in ("packed", "plain"):
        using = purecrf.Tagger(model, decoder=decoder)
        if model.tokenizer:
            items = using.tokenize("egg cup egg")[1]
        elif model.templates:
            items = [[word, "D"] for word in ("the", "café", "river")]
        else:
            items = json.loads(fixture("items.jsonl").splitlines()[0])["items"]
        result = using.decode(items)
        assert all(0 <= p <= 1 for p in [*result.confidences, result.nbest(2)[0].probability])
    describe(model)
    dump(model, compress=False)


def model_file(name, wrap=bytes):
    return lambda rng, path: use(purecrf.load(mutated(rng, wrap(fixture(name)))))


def json_model(rng, path):
    use(purecrf.load(mutated_json(rng, fixture("format-1.json"))))


def pickled(rng, path):
    state = {"name": None, "__FILE_RESOURCE_DATA__": fixture("chunks.crfsuite"), "log": [1.5, "é"]}
    use(purecrf.load(mutated(rng, pickle.dumps(state, rng.randint(0, 5)))))


def several_pickles(rng, path):
    """Raw bytes between them, as joblib writes arrays. The last is in Python 2's text form."""
    model = fixture("chunks.crfsuite")
    first = pickle.dumps({"__FILE_RESOURCE_DATA__": model}, rng.randint(0, 5))
    last = b"(dS'__FILE_RESOURCE_DATA__'\nS" + repr(model)[1:].encode() + b"\ns."
    start = rng.choice([first, pickle.dumps(["B", "I"])])
    use(purecrf.load(mutated(rng, start + rng.randbytes(99) + last)))


def compressed(compress):
    def target(rng, path):
        data = fixture("format-1.json")
        cut = rng.randrange(len(data))
        streams = [compress(data[:cut]), compress(data[cut:]), bytes(8)]
        at = rng.randrange(3)
        streams[at] = mutated(rng, streams[at])
        use(purecrf.load(b"".join(streams)))

    return target


def templates(rng, path):
    text = mutated(rng, b"U01:%x[-1,0]/%x[2,1]\nB%x[0,1]").decode("utf-8", "surrogateescape")
    use(tagger("constant.crfpp").model.replace(templates=text.split("\n"), columns=None))


@cache
def version_2():
    model = purecrf.load(fixture("latin-1.wapiti"), encoding="latin-1")
    return dump(purecrf.prune(model, 1.5), compress=False)


def json_version_2(rng, path):
    document = json.loads(version_2())
    if rng.random() < 0.5:  # what is new is a small part of the file
        document["purecrf"] = restructured(rng, document["purecrf"])
        use(purecrf.load(json.dumps(document).encode()))
    else:
        use(purecrf.load(mutated_json(rng, version_2())))


def patterns(rng, path):
    sample = b'*:%X[-1,0]%m[@-1,1,"^\\u?.*$"]\nb:%t[ 9,0,"\\d\\"a*"]/%M[0,0,"...?$"]'
    text = mutated(rng, sample).decode("utf-8", "surrogateescape")
    encoding = rng.choice([None, "latin-1", "shift_jis", "iso2022_jp_2", "utf-7"])
    model = tagger("bare.wapiti").model
    use(model.replace(templates=text.split("\n"), columns=None, encoding=encoding))


def rules(rng, path):
    path.write_bytes(mutated_json(rng, fixture("rules-1.json")))
    purecrf.Tagger(tagger("format-1.json").model, path).tag_text("egg egg cup")


def input_file(input_format, model, sample, change=mutated):
    def target(rng, path):
        path.write_bytes(change(rng, sample()))
        using, labelled = tagger(model), input_format not in ("text", "csv") and rng.random() < 0.5
        options = ReadOptions(input_format, labelled=labelled, columns=("line",))
        for example in Inputs([str(path)], using, options).examples(screen=False):
            result = using.decode(example.items)
            for name in OUTPUTS:
                writer = writer_class(name)(using, WriteOptions(Detail(True, True), reference=True))
                writer.text(writer.sequence(example, result))
            if labelled:
                purecrf.evaluate(using, [(example.items, example.references)]).as_dict()

    return target


def first_line(name):
    return lambda: fixture(name).splitlines()[0]


SPANS = b'{"text": "2 eggs", "spans": [[0, 1, "QTY"], [2, 6, "B_NAME_TOK"]]}'
ROWS = b'{"items": [["a", "D"], ["cat", "N"]], "labels": ["O", "O"], "tokens": ["a", "cat"]}'
TABLE = b'Recipes\n\nid;Line;QTY\n007;2 eggs;=1\n8;"1 ""big""\nleek; raw";\n;;\n9;;-3\n'
TARGETS = {
    "json": json_model,
    "gzip": model_file("format-1.json", lambda data: gzip.compress(data, mtime=0)),
    "crfsuite": model_file("chunks.crfsuite"),
    "crfpp": model_file("constant.crfpp"),
    "crfpp with bigrams": model_file("varying.crfpp"),
    "crfpp text": model_file("varying.crfpp.txt"),
    "pickle": pickled,
    "several pickles": several_pickles,
    "zlib": compressed(zlib.compress),
    "bz2": compressed(bz2.compress),
    "xz": compressed(lambda data: lzma.compress(data, preset=0)),
    "lzma": compressed(lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0)),
    "templates": templates,
    "rules": rules,
    "text input": input_file("text", None, lambda: "1½ tsp (7g) salt, fine\n2 eggs".encode()),
    "columns input": input_file(
        "columns", "varying.crfpp", lambda: fixture("columns.txt")[:200].rpartition(b"\n")[0]
    ),
    "crfsuite input": input_file("crfsuite", "chunks.crfsuite", first_line("items.txt")),
    "jsonl dicts": input_file("jsonl", "chunks.crfsuite", first_line("items.jsonl"), mutated_json),
    "jsonl rows": input_file("jsonl", "constant.crfpp", lambda: ROWS, mutated_json),
    "jsonl spans": input_file("jsonl", None, lambda: SPANS, mutated_json),
    "csv input": input_file("csv", None, lambda: TABLE),
    "wapiti": model_file("macros.wapiti"),
    "wapiti without patterns": model_file("bare.wapiti"),
    "wapiti patterns": patterns,
    "json version 2": json_version_2,
}


def hung(*_):
    raise TimeoutError


def fuzz(name, seeds):
    """How many of the cases were refused. The rest were read and used."""
    alarm = getattr(signal, "alarm", lambda seconds: None)
    if hasattr(signal, "SIGALRM"):
        signal.signal(signal.SIGALRM, hung)
    refused = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            alarm(30)
            try:
                TARGETS[name](random.Random(seed), Path(folder, "case"))
            except purecrf.Error:
                refused += 1
            except Exception as error:
                raise AssertionError(f"{name}, seed {seed}") from error
            finally:
                alarm(0)
    return refused


if __name__ == "__main__":
    cases, first = map(int, [*sys.argv[1:], *["20000", "1000"][len(sys.argv) - 1 :]])
    for target in TARGETS:
        print(
            f"{target}: {fuzz(target, range(first, first + cases))} of {cases} refused", flush=True
        )
