"""Threads that share one cold tagger, for every model format. Standard library only.

It proves most on a free-threaded build, which is where tests/slow runs it.
    python tests/threads.py
"""

import json
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import purecrf  # noqa: E402
from purecrf import limits  # noqa: E402

THREADS, ROUNDS = 4, 8


def read(name):
    return (HERE / "fixtures" / name).read_bytes()


def wapiti_model(words):
    def strings(*texts):
        return "".join(f"{len(text.encode())}:{text},\n" for text in texts)

    names = ["b", *(f"u:{word}" for word in words), "*:true", "*:false"]
    count = 4 + 2 * len(words) + 2 * 6
    patterns = strings("b", "u:%x[0,0]", '*:%t[0,0,"e$"]')
    head = f"#mdl#2#{count}\n#rdr#3/0/0\n{patterns}#qrk#2\n{strings('X', 'Y')}"
    weights = "".join(f"{i}={(i * 37 % 101 - 50) / 29}\n" for i in range(count))
    return f"{head}#qrk#{len(names)}\n{strings(*names)}{weights}".encode()


def cases():
    """(format, a model's bytes, sequences for it)."""
    blocks = read("columns.txt").decode().strip().split("\n\n")
    rows = [[line.split() for line in block.split("\n")] for block in blocks]
    items = [json.loads(line)["items"] for line in read("items.jsonl").splitlines()]
    crfsuite = read("chunks.crfsuite")
    yield "crfpp", read("constant.crfpp"), rows
    yield "crfpp", read("varying.crfpp"), rows
    yield "crfpp", read("varying.crfpp.txt"), rows
    yield "wapiti", wapiti_model(sorted({row[0] for block in rows for row in block})), rows
    yield "crfsuite", crfsuite, items
    yield "sklearn_pickle", pickle.dumps({"__FILE_RESOURCE_DATA__": crfsuite}), items
    bundled = purecrf.Tagger(purecrf.load())
    lines = filter(None, (HERE.parent / "examples/input.txt").read_text("utf-8").splitlines())
    yield "json_model", None, [bundled.tokenize(line)[1] for line in lines]


def answers(tagger, sequences):
    return [
        (result.labels, result.confidences, [path.labels for path in result.nbest(2)])
        for result in map(tagger.decode, sequences)
    ]


def together(work):
    barrier = threading.Barrier(THREADS)

    def run(_):
        barrier.wait(60)
        return work()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def check(name, data, sequences, decoder):
    model = purecrf.load(data)
    rules = {"contiguous": model.labels[-1:]}
    expected = answers(purecrf.Tagger(model, rules, decoder=decoder), sequences)
    for _ in range(ROUNDS):
        tagger = purecrf.Tagger(purecrf.load(data) if data else model, rules, decoder=decoder)
        found = together(lambda tagger=tagger: answers(tagger, sequences))
        assert found == [expected] * THREADS, (name, decoder)


def main():
    # With a small budget the tables keep emptying, so the threads keep reading the model itself.
    limits.TABLE_BYTES = 20_000
    for case, decoder in product(cases(), ("packed", "plain")):
        check(*case, decoder)
    held = getattr(sys, "_is_gil_enabled", lambda: True)()
    print(f"threads agree {'with' if held else 'without'} the GIL")


if __name__ == "__main__":
    main()
