"""Random patterns, trained and labelled by libwapiti."""

import random

import pytest
from fixtures.make import train_wapiti, wapiti_answers
from pytest import approx
from support import peer
from wapiti_oracle import random_patterns, random_rows

import purecrf
from purecrf.decoding.plain import features_of


@pytest.mark.parametrize("seed", range(150))
def test_observations_and_three_best(seed, tmp_path):
    peer("wapiti")
    rng, path = random.Random(seed), tmp_path / "model"
    # libwapiti's %m takes too many bytes after it has backtracked over a plain atom.
    patterns = random_patterns(rng, simple_matches=True)
    sequences = [random_rows(rng, rng.randint(1, 14)) for _ in range(30)]
    training = [[[*row, rng.choice("PQRS")] for row in rows] for rows in sequences[:20]]
    train_wapiti(path, patterns, training, rho1=0.01, rho2=1.0)
    model = purecrf.load(path)

    # The file lists every observation that Wapiti made of the training data.
    lines = path.read_bytes().split(b"\n#qrk#")[2].decode("utf-8", "surrogateescape").split("\n")
    theirs = {line.partition(":")[2][:-1] for line in lines if line.endswith(",")}
    everything = model.replace(templates=["u" + pattern for pattern in patterns])
    named = (features_of(everything).attributes(rows)[0] for rows in sequences[:20])
    assert {name[1:] for items in named for item in items for name, _ in item} == theirs

    for decoder in ("packed", "plain"):
        tagger = purecrf.Tagger(model, decoder=decoder)
        for rows, best in zip(sequences, wapiti_answers(path, sequences, 3)):
            result = tagger.decode(rows)
            expected = [result.labelling(labels).score for labels in best]  # ties go either way
            assert [found.score for found in result.nbest(3)] == approx(expected, abs=1e-7)
            assert result.score == approx(expected[0], abs=1e-7)
