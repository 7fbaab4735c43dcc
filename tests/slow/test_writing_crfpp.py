"""Real CRF++ models, written again with and without changes, and run by the real tools."""

import random

import pytest
from fixtures import make
from support import DATA, assert_same_but_for_rounding, output, peer, read_bytes

import purecrf

NAMES = "bigram conll2000 japanese-ne-eucjp nyt-ingredients seg".split()
pytestmark = pytest.mark.parametrize("name", NAMES)


def encoding_of(name):
    return "euc-jp" if "eucjp" in name else "utf-8"


def original(name):
    return purecrf.load(DATA / "crfpp" / name / "model.gz", encoding=encoding_of(name))


def sentences(name):
    blocks = (DATA / "crfpp" / name / "short.txt").read_bytes().strip().split(b"\n\n")
    return [
        [[cell.decode(encoding_of(name)) for cell in line.split()] for line in block.split(b"\n")]
        for block in blocks
    ]


def write_rows(path, sequences, name):
    text = "".join("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in sequences)
    path.write_bytes(text.encode(encoding_of(name)))


def test_unchanged_it_prints_the_same_bytes(name, tmp_path):
    folder, path = DATA / "crfpp" / name, tmp_path / "m.crfpp"
    flag = f"--model-encoding={encoding_of(name)}"
    output("convert", folder / "model.gz", path, flag)
    output("convert", path, tmp_path / "m.json", flag)
    output("convert", tmp_path / "m.json", tmp_path / "from-json.crfpp", flag)
    assert (tmp_path / "from-json.crfpp").read_bytes() == path.read_bytes()
    expected = read_bytes(folder / "expected.txt.gz")
    assert make.crfpp_tool("test", "-m", path, folder / "input.txt") == expected
    for run in "v2", "n5-v1-c0.5":
        flags = (f"-{flag}" for flag in run.split("-"))
        printed = make.crfpp_tool("test", "-m", path, *flags, folder / "short.txt")
        assert printed == read_bytes(folder / f"short.{run}.txt.gz")
    if (folder / "model.txt.gz").exists():
        output("convert", folder / "model.txt.gz", path)
        assert make.crfpp_tool("test", "-m", path, folder / "input.txt") == expected


@pytest.mark.parametrize("is_shrunk", [False, True])
def test_changed_it_gives_the_same_marginals(name, is_shrunk, tmp_path):
    model, rng, path = original(name), random.Random(name), tmp_path / "m.crfpp"
    labels = model.labels
    sequences = sentences(name)[:10]
    for rows in sequences:
        rng.choice(rows)[0] += "東new"
    words = sorted({row[0] for rows in sequences for row in rows})
    stem = next(text for text in model.templates if text[4:] == "%x[0,0]")[:4]
    weights = {stem + word: {rng.choice(labels): rng.gauss(0, 3)} for word in words}
    assert {key in model.weights for key in weights} == {True, False}
    transitions = {label: {rng.choice(labels): rng.gauss(0, 3)} for label in labels}
    model = purecrf.adjust(model, weights, transitions)
    if is_shrunk:
        model = purecrf.quantize(purecrf.prune(model, 0.05), 8)
    purecrf.save(model, path)

    write_rows(tmp_path / "in", sequences, name)
    printed = make.crfpp_tool("test", "-m", path, "-v2", tmp_path / "in").decode(encoding_of(name))
    lines = [line.split("\t") for line in printed.split("\n") if "\t" in line]
    tagger = purecrf.Tagger(model)
    expected = [marginals for rows in sequences for marginals in tagger.decode(rows).marginals]
    assert len(lines) == len(expected)
    for cells, marginals in zip(lines, expected):
        found = dict(cell.rsplit("/", 1) for cell in cells[-len(labels) :])
        assert {y: float(p) for y, p in found.items()} == pytest.approx(marginals, abs=1e-5)


def test_taught_it_gets_its_lessons_right(name, tmp_path):
    model, rng, path = original(name), random.Random(name), tmp_path / "m.crfpp"
    tagger, encoding = purecrf.Tagger(model), encoding_of(name)
    lessons = []
    for number, whole in enumerate(sentences(name)[:10]):
        rows = [row[: model.columns] for row in whole]
        t = rng.randrange(len(rows))
        rows[t][0] = f"東new{number}"
        labels = tagger.tag(rows)
        labels[t] = rng.choice([label for label in model.labels if label != labels[t]])
        lessons.append([[*row, label] for row, label in zip(rows, labels)])
    write_rows(tmp_path / "in", lessons, name)
    flags = f"--encoding={encoding}", f"--model-encoding={encoding}"
    output("teach", "-m", DATA / "crfpp" / name / "model.gz", *flags, tmp_path / "in", "-o", path)

    write_rows(tmp_path / "right", [[[*row, row[-1]] for row in rows] for rows in lessons], name)
    assert make.crfpp_tool("test", "-m", path, tmp_path / "in") == (tmp_path / "right").read_bytes()
    printed = make.crfpp_tool("test", "-m", path, "-v1", tmp_path / "in")
    ours = output("tag", "-m", path, "-v1", *flags, tmp_path / "in")
    assert_same_but_for_rounding(ours, printed, 1e-5)

    binding = peer("CRFPP").Tagger(f"-m {path}")
    for rows in lessons if encoding == "utf-8" else ():  # it passes on only UTF-8
        binding.clear()
        assert all(binding.add(" ".join(row)) for row in rows)
        assert binding.parse()
        assert [binding.y2(t) for t in range(len(rows))] == [row[-1] for row in rows]
