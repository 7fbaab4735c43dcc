"""What mypy says of a user's program."""

import re
import subprocess
import sys

from support import ROOT

PROGRAM = """\
import numpy as np
import numpy.typing as npt

import purecrf
from purecrf import Entity, Model, Tagger

tagger = Tagger(purecrf.load(), search="exact", decoder="packed")
entities: list[Entity] = tagger.extract("2 eggs")
shout: str = entities[0].text.upper()
Entity("PER", 0, 1, 0.5, None)
single: npt.NDArray[np.float32] = np.zeros((2, 2), np.float32)
Model(["P", "Q"], {}, np.zeros((2, 2)))
Model(["P", "Q"], {"a": np.ones(2)}, single, bigrams={"b": single})
model = Model(["P", "Q"], {"a": (1, 2.5)}, [[0, 1], [0.5, 0]])
row: list[float] = model.weights["a"]
Tagger(model).decode_scores(single, single[0], single[1])

entities[0].text.uper()  # wrong
Tagger(model, decoder="pakced")  # wrong
Tagger(model, search="gredy")  # wrong
Model(["P"], {}, [0.5])  # wrong
Model(["P"], {"a": ["1"]}, [[0]])  # wrong
"""


def test_mypy_objects_to_the_wrong_lines_only(tmp_path):
    (tmp_path / "use.py").write_text(PROGRAM)
    options = ["--strict", "--config-file=", "--follow-imports=silent"]
    command = [sys.executable, "-m", "mypy", *options, "--cache-dir", tmp_path, tmp_path / "use.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    found = set(map(int, re.findall(r"use\.py:(\d+): error", done.stdout)))
    wrong = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert found == wrong, done.stdout + done.stderr
