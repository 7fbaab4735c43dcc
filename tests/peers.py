"""Setting up ingredient-parser's `parse_ingredient`, which needs NLTK's English tagger."""

import json
import pickle
import shutil
import subprocess
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache"
NAME = "averaged_perceptron_tagger"


def nltk_data():
    """A folder for $NLTK_DATA. conda-forge has the tagger as a pickle, and NLTK now wants JSON."""
    folder = CACHE / f"nltk/taggers/{NAME}_eng"
    if not (folder / f"{NAME}_eng.classes.json").exists():
        package = CACHE / "nltk_data"
        if not package.exists():
            create = ["micromamba", "create", "-q", "-y", "-c", "conda-forge", "--no-deps"]
            subprocess.run([*create, "-p", package, "nltk_data"], check=True)
        source = package / f"lib/nltk_data/taggers/{NAME}/{NAME}.pickle"
        weights, tagdict, classes = pickle.loads(source.read_bytes())
        folder.mkdir(parents=True, exist_ok=True)
        for part, value in {
            "weights": weights,
            "tagdict": tagdict,
            "classes": sorted(classes),
        }.items():
            (folder / f"{NAME}_eng.{part}.json").write_text(json.dumps(value))
        shutil.rmtree(package)  # the rest of it is 3 GB
    return CACHE / "nltk"
