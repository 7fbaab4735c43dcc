"""Each release's bundled model, from git's history, under today's tokenizer and decoder."""

import re
import subprocess

import pytest
from support import DATA, ROOT, output

# The percentages of tokens and of sentences that each release's own `purecrf eval` printed.
SCORES = {
    "8b148d7": (97.45, 93.04),
    "d64bbb0": (97.73, 93.56),
    "1d28af6": (97.68, 93.20),
    "08a3762": (97.74, 93.24),
}


@pytest.mark.parametrize("commit", SCORES)
def test_it_scores_as_it_did(commit, tmp_path):
    model = tmp_path / "model.json.gz"
    show = ["git", "show", f"{commit}:purecrf/data/ingredients-en.json.gz"]
    model.write_bytes(subprocess.check_output(show, cwd=ROOT))
    report = output("eval", "-m", model, DATA / "ingredients/test.jsonl.gz").decode()
    scores = re.findall(r"^(?:Token|Sentence) accuracy +([\d.]+)%", report, re.MULTILINE)
    assert list(map(float, scores)) == pytest.approx(SCORES[commit], abs=0.2)
