"""examples/under_ingredient_parser.py, against the library as it comes."""

import json
import re
import subprocess
import sys

import peers
import pytest
from support import DATA, ROOT, environment, json_lines, python

NUMBER = re.compile(r"(?<=confidence=)[\d.e-]+")
PARSE = """
import json, sys
from ingredient_parser import inference, parse_ingredient
lines = json.load(sys.stdin)
if sys.argv[1] == "purecrf":
    parse_ingredient("1 egg")  # a decoder that is already loaded is replaced too
    from examples.under_ingredient_parser import install
    install()
    del inference.NumpyViterbiInference.predict_sequence
for line in lines:
    print(ascii(parse_ingredient(line)))
"""


@pytest.fixture(scope="module")
def env():
    return environment(NLTK_DATA=str(peers.nltk_data()), PYTHONHASHSEED="0")


def test_the_records_are_the_same(env):
    lines = json.dumps([row["text"] for row in json_lines(DATA / "ingredients/test.jsonl.gz")[::5]])
    ours, theirs = (python(PARSE, name, input=lines, env=env) for name in ("purecrf", "numpy"))
    assert NUMBER.sub("", ours).splitlines() == NUMBER.sub("", theirs).splitlines()
    expected = list(map(float, NUMBER.findall(theirs)))
    assert len(expected) > 1000
    assert list(map(float, NUMBER.findall(ours))) == pytest.approx(expected, abs=1e-5)


def test_as_a_program(env):
    command = [sys.executable, ROOT / "examples/under_ingredient_parser.py", "2 cups plain flour"]
    assert "text='plain flour'" in subprocess.check_output(command, env=env, text=True)
